"""Signing in and choosing passwords: Django's own views and forms, with failures throttled."""

from datetime import timedelta
from typing import Any

from django import forms
from django.contrib import auth, messages
from django.contrib.auth import forms as auth_forms
from django.contrib.auth import views as auth_views
from django.contrib.auth.decorators import login_required
from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_GET

from tailorcat.server.author.owned import author_of
from tailorcat.server.models import Test
from tailorcat.server.services import accounts
from tailorcat.server.services.throttle import Throttle, address_of
from tailorcat.server.services.writing import writing

WINDOW = timedelta(minutes=10)
BY_NAME = Throttle("password.name", 5, WINDOW)
BY_ADDRESS = Throttle("password.address", 30, WINDOW)
PASSWORD_HELP = gettext_lazy("At least 8 characters. A few unrelated words make a good one.")


def _refuse_guessing(request: HttpRequest, name: str) -> None:
    """Comes before the password is hashed, which is half a second's work."""
    if BY_NAME.blocks(name.casefold(), address_of(request)) or BY_ADDRESS.blocks(address_of(request)):
        raise ValidationError(_("Too many wrong passwords. Wait ten minutes, then try again."), "throttled")


def _count_failure(request: HttpRequest, name: str) -> None:
    BY_NAME.fail(name.casefold(), address_of(request))
    BY_ADDRESS.fail(address_of(request))


class LoginForm(auth_forms.AuthenticationForm):
    request: HttpRequest

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["username"].label = _("User name")

    def clean(self) -> dict[str, Any]:
        name = self.cleaned_data.get("username", "")
        _refuse_guessing(self.request, name)
        try:
            return super().clean()
        except ValidationError:
            _count_failure(self.request, name)
            raise ValidationError(_("That user name and password do not match. Capitals count in both.")) from None


class ChangeForm(auth_forms.PasswordChangeForm):
    def __init__(self, request: HttpRequest) -> None:
        super().__init__(author_of(request), request.POST or None)
        self.request = request
        self.fields["new_password1"].help_text = PASSWORD_HELP

    def clean_old_password(self) -> str:
        _refuse_guessing(self.request, self.user.get_username())
        try:
            return super().clean_old_password()
        except ValidationError:
            _count_failure(self.request, self.user.get_username())
            raise


class SetupForm(auth_forms.SetPasswordForm):  # type: ignore[type-arg]
    """Someone who has never had a password chooses their user name too."""

    def __init__(self, user: User, data: Any) -> None:
        super().__init__(user, data)
        self.fields["new_password1"].help_text = PASSWORD_HELP
        if not user.has_usable_password():
            self.fields["username"] = auth_forms.UsernameField(
                label=_("User name"),
                help_text=_("Letters, digits and @ . + - _ with no spaces."),
                initial=user.username,
                max_length=150,
                validators=[User.username_validator],
                widget=forms.TextInput({"autocomplete": "username"}),
            )
            self.order_fields(["username"])

    def clean_username(self) -> str:
        name: str = self.cleaned_data["username"]
        if User.objects.filter(username__iexact=name).exclude(pk=self.user.pk).exists():
            raise ValidationError(_("Another author has that name. Choose a different one."))
        self.user.username = name
        return name


login = auth_views.LoginView.as_view(
    template_name="tailorcat/author/login.html", form_class=LoginForm, redirect_authenticated_user=True
)


@sensitive_post_parameters()
@login_required
def change_password(request: HttpRequest) -> HttpResponse:
    form = ChangeForm(request)
    if form.is_valid():
        user = form.save(commit=False)
        with writing():
            user.save()
            auth.update_session_auth_hash(request, user)
        messages.success(request, _("Your password is changed."))
        return redirect("home")
    return render(request, "tailorcat/author/password.html", {"form": form, "heading": _("Change your password")})


@sensitive_post_parameters()
def setup(request: HttpRequest, pk: int, token: str) -> HttpResponse:
    """Only choosing the password spends the link, so a mail program that looks at it does no harm."""
    user = accounts.setting_up(pk, token)
    if user is None:
        return _spent(request)
    claimed = user.has_usable_password()
    form = SetupForm(user, request.POST or None)
    if form.is_valid():
        form.save(commit=False)  # The slow hash is made before the lock is taken.
        with writing():
            if accounts.setting_up(pk, token) is None:
                return _spent(request)
            user.save()
            auth.login(request, user)
        return redirect("home")
    heading = _("Choose a new password for %s") % user.username if claimed else _("Set up your account")
    return render(request, "tailorcat/author/password.html", {"form": form, "heading": heading})


@require_GET
def demo(request: HttpRequest, token: str) -> HttpResponse:
    with writing():
        if user := accounts.entering_demo(token):
            auth.login(request, user)
    if request.user.get_username() != accounts.DEMO_NAME:
        return _spent(request)
    test = Test.objects.filter(bank__owner=author_of(request), mode=Test.Mode.SIMULATED).order_by("pk").last()
    return redirect("test", test.pk) if test else redirect("home")


def _spent(request: HttpRequest) -> HttpResponse:
    return render(request, "tailorcat/author/spent.html", status=410)
