"""What a platform's launch says, and the standard's names for its parts."""

from dataclasses import dataclass
from typing import Any

CLAIM = "https://purl.imsglobal.org/spec/lti/claim/"
DEEP = "https://purl.imsglobal.org/spec/lti-dl/claim/"
GRADES = "https://purl.imsglobal.org/spec/lti-ags/claim/endpoint"
TEST_USER = "http://purl.imsglobal.org/vocab/lti/system/person#TestUser"
MEMBER = "http://purl.imsglobal.org/vocab/lis/v2/membership"
SCORES = "https://purl.imsglobal.org/spec/lti-ags/scope/score"


@dataclass(frozen=True)
class Message:
    subject: str
    name: str
    teaches: bool
    learns: bool
    pretends: bool
    """An instructor who is looking at the course as a student."""
    deployment: str
    resource: str
    course: str
    slug: str
    """Of the test that deep linking chose."""
    column: str
    deep: dict[str, Any] | None
    """The settings of a deep linking request."""
