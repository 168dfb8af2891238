"""Making and editing a registration."""

from typing import Any

from django import forms
from django.contrib.auth.models import User
from django.utils.translation import gettext_lazy as _
from lti_tool.models import LtiRegistration

from tailorcat.server.lti.models import Platform
from tailorcat.server.lti.origins import origin_of
from tailorcat.server.services.writing import writing

FIELDS = "issuer", "client_id", "auth_url", "token_url", "keyset_url", "audience"


class NameForm(forms.Form):
    name = forms.CharField(label=_("Name"), max_length=200, help_text=_("For your own use, such as “School Moodle”."))


def begin(owner: User, name: str) -> Platform:
    """A platform wants our addresses before it gives its client ID, so a registration starts empty.

    Each has a key of its own. With a shared one, an author could have us sign a request in another's name.
    """
    from jwcrypto.jwk import JWK  # type: ignore[import-untyped]

    key = JWK.generate(kty="RSA", size=2048)
    registration = LtiRegistration(name=name, is_active=False, public_key=key.export_to_pem().decode())
    registration.private_key = key.export_to_pem(private_key=True, password=None).decode()
    registration.client_id = registration.uuid.hex  # With the issuer, it must be unique.
    with writing():
        registration.save()
        return Platform.objects.create(owner=owner, registration=registration)


def _usable(address: str) -> None:
    if not origin_of(address):
        raise forms.ValidationError(_("Give a whole address that starts with https://."))


def _address(label: Any, help_text: Any = "", *, required: bool = True) -> forms.CharField:
    return forms.CharField(label=label, help_text=help_text, max_length=200, required=required, validators=[_usable])


class DetailsForm(forms.Form):
    issuer = _address(_("Issuer"), _("Moodle calls it the platform ID. Copy it exactly."))
    client_id = forms.CharField(label=_("Client ID"), max_length=255)
    deployments = forms.CharField(
        label=_("Deployment IDs"),
        help_text=_("One on each line. Launches from any other are refused."),
        widget=forms.Textarea({"rows": 2}),
        max_length=20_000,
    )
    keyset_url = _address(_("Public keyset URL"))
    token_url = _address(_("Access token URL"))
    auth_url = _address(_("Authentication request URL"))
    site = _address(
        _("Address of the platform’s pages (optional)"),
        _("Canvas needs it, such as https://school.instructure.com. That site may then show tailorcat in a frame."),
        required=False,
    )
    audience = forms.CharField(
        label=_("Token audience (optional)"),
        help_text=_("Leave it empty, unless the platform gives one."),
        max_length=255,
        required=False,
    )

    def __init__(self, platform: Platform, data: Any = None) -> None:
        registration = platform.registration
        initial = {name: getattr(registration, name) for name in FIELDS} if registration.is_active else {}
        deployments = registration.deployments.order_by("pk").values_list("deployment_id", flat=True)
        super().__init__(data, initial=initial | {"site": platform.site, "deployments": "\n".join(deployments)})
        self.platform = platform
        if platform.places.exists():  # Another platform's user 5 would get this one's user 5's attempts.
            self.fields["issuer"].disabled = True
            self.fields["issuer"].help_text = _("It cannot change now that students have come from it.")

    def clean_deployments(self) -> list[str]:
        found = list(dict.fromkeys(self.cleaned_data["deployments"].split()))
        if any(len(each) > 255 for each in found):
            raise forms.ValidationError(_("A deployment ID has at most 255 characters."))
        return found

    def save(self) -> bool:
        given, registration = self.cleaned_data, self.platform.registration
        with writing():
            others = LtiRegistration.objects.exclude(pk=registration.pk)
            if others.filter(issuer=given["issuer"], client_id=given["client_id"]).exists():
                self.add_error("client_id", _("This is registered already. Add the tool again, for a new client ID."))
                return False
            fields = {name: given[name] for name in FIELDS}
            LtiRegistration.objects.filter(pk=registration.pk).update(**fields, is_active=True)
            registration.deployments.all().delete()
            for deployment in given["deployments"]:
                registration.deployments.create(deployment_id=deployment, is_active=True)
            Platform.objects.filter(pk=self.platform.pk).update(site=given["site"], keys=[], keys_at=None)
        return True
