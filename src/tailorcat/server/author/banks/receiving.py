"""Taking a file from a browser."""

from functools import wraps
from typing import Any

from django import forms
from django.contrib.auth.decorators import login_required
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext_lazy as _
from django.views.decorators.csrf import csrf_exempt, csrf_protect

from tailorcat import limits
from tailorcat.server.author.giving.frame import View

TOO_LARGE = _("That file is past the limit of 200 MB. Split it, or make its pictures and sounds smaller.")
_REST_OF_FORM = 1_000_000


def takes_files(view: View) -> View:
    """Turns away a stranger, or too much, before the body is read. The CSRF check reads it all, so it comes after."""
    protected = csrf_protect(view)

    @wraps(view)
    def measured(request: HttpRequest, **more: Any) -> HttpResponse:
        length = str(request.META.get("CONTENT_LENGTH", ""))
        if length.isdecimal() and float(length) > limits.UPLOAD_BYTES.most + _REST_OF_FORM:
            return render(request, "tailorcat/author/banks/too_large.html", {"reason": TOO_LARGE}, status=413)
        return protected(request, **more)

    return csrf_exempt(login_required(measured))


class LimitedFile(forms.FileField):
    def widget_attrs(self, widget: forms.Widget) -> dict[str, Any]:
        """For upload.js, which saves sending a file that would be refused."""
        return {"data-most": limits.UPLOAD_BYTES.most, "data-refusal": TOO_LARGE}

    def validate(self, value: Any) -> None:
        super().validate(value)
        if value and value.size > limits.UPLOAD_BYTES.most:
            raise ValidationError(TOO_LARGE)


class UploadForm(forms.Form):
    file = LimitedFile(
        label=_("File of questions"),
        help_text=_(
            "A spreadsheet (xlsx, xls, ods or CSV), GIFT, Aiken, Moodle XML or QTI, of up to 200 MB. "
            "If it has pictures or sounds, put them in one zip with it."
        ),
    )


class NameForm(forms.Form):
    name = forms.CharField(label=_("Name of the bank"), max_length=200, widget=forms.TextInput({"dir": "auto"}))
