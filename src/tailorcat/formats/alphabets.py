"""Choosing among charset-normalizer's readings of a text in Latin letters.

It ranks them by the commonest letters, which are the same in all. The few accented ones tell them apart.
"""

import re
from collections.abc import Mapping

# The accented letters of each language, by its Windows code page. The first that fits is taken.
_ALPHABETS = [
    ("cp1252", "àâæçéèêëîïôœùûüÿ äöüßé áéíñóúü áàâãçéêíóôúü àèéìîòóù àçèéíïòóúü áéèëïóöü åäöæøé"),
    ("cp1254", "çğıİöşüâîû"),
    ("cp1250", "ąćęłńóśźż áčďéěíňóřšťúůýž áäčďéíĺľňóôŕšťúýž áéíóöőúüű čćđšž ăâîşţ"),
    ("cp1257", "ąčęėįšųūž āčēģīķļņšūž äöõüšž"),
    # Icelandic, and any mix of Western letters. õ comes this late since it shares a byte with Hungarian ő.
    ("cp1252", "áðéíóúýþæö àáâãäåæçèéêëíîïñóôõöøœùúûüß"),
]
_ANY_LANGUAGE = set("ªºµ")
# A sign within a word, a capital after a small letter, or a whole word that must be in another script.
_GARBLED = re.compile(r"[A-Za-z][¡-¬®¯²³¶¸¹¼-¿‡‰ˆ˜][A-Za-z]|[a-z][À-ÖØ-ÞŠŽŸ]|\b[^\W\x00-\x7f]{4,}\b")


def spelt_rightly(readings: Mapping[str, str]) -> str | None:
    """The encoding, if there is one, whose reading keeps to the alphabet of one language."""
    for encoding, alphabets in _ALPHABETS:
        if text := readings.get(encoding):
            letters = {letter for letter in set(text) if letter.isalpha() and not letter.isascii()} - _ANY_LANGUAGE
            fits = any(letters <= set(alphabet + alphabet.upper()) for alphabet in alphabets.split())
            if fits and not _GARBLED.search(text):
                return encoding
    return None
