"""The stated limits on input."""

from dataclasses import dataclass

from tailorcat.errors import UserError


@dataclass(frozen=True)
class Limit:
    most: int
    of: str

    def check(self, count: int, where: str) -> None:
        if count > self.most:
            raise UserError(f"{where} is past the limit of {self.most:,} {self.of}. Use a smaller one.")


ITEMS = Limit(20_000, "items")
PERSONS = Limit(1_000_000, "persons")
ANSWERS = Limit(100_000_000, "answers")
UPLOAD_BYTES = Limit(200_000_000, "bytes (200 MB)")
UNPACKED_BYTES = Limit(1_000_000_000, "bytes (1 GB) unpacked")
OPTIONS = Limit(500, "answers to one question")
NESTING = Limit(200, "levels of nesting")
TYPED_CHARACTERS = Limit(10_000, "characters")
FORMULA_CHARACTERS = Limit(2_000, "characters in a formula")
