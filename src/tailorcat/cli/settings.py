"""Settings of commands that have no other interface. Nothing here loads NumPy."""

from dataclasses import dataclass

from tailorcat.settings import Settings, setting


@dataclass(frozen=True)
class Taking(Settings):
    person: str = setting("you", "Who is sitting the test; each name has its own attempt to resume.")
    prior: float | None = setting(None, "What is already known of them, for the entry stratum.")
    practice: bool = setting(False, "Show the right answer and feedback after each question.")
    restart: bool = setting(False, "Begin again rather than resume. The unfinished attempt stays on disk.")
    data: str = setting("tailorcat-data", "The folder where answers are saved.")
