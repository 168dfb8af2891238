"""LTI 1.3, for Moodle, Canvas and other platforms. It is installed only with the `lti` extra."""
