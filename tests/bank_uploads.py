"""Files to upload, for tests of the bank pages."""

import base64
import io
from zipfile import ZipFile

PNG = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
)
MIXED = """id,Question,A,B,C,Answer,Topic,Difficulty,Image,Alt
dot,What colour is this?,Green,Red,Blue,A,Colours,easy,dot.png,A single dot
gone,And this?,Green,Red,Blue,B,Colours,hard,gone.png,Another dot
primes,Which are prime?,2,3,4,"A, B",Numbers,medium,,
bats,Bats lay eggs.,,,,false,Animals,easy,,
square,What is $7^2$?,,,,49,Numbers,,,
city,Name the largest city of Türkiye.,,,,İstanbul|Istanbul,Places,,,
keyless,Which is a mammal?,Shark,Whale,Trout,,Animals,,,
"""


def zipped(files):
    with ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return buffer.getvalue()


def mixed_zip(picture=PNG):
    return zipped({"quiz/questions.csv": MIXED, "quiz/dot.png": picture})
