"""The question formats that Moodle defines: GIFT, Aiken and Moodle XML."""
