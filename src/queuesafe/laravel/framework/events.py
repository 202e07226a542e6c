"""The events that the framework fires by itself with an object of the app inside."""

from queuesafe.laravel.framework import names
from queuesafe.php.model.shape import Shape

_AUTH = tuple(
    f"Illuminate\\Auth\\Events\\{name}"
    for name in (
        *("Registered", "Verified", "PasswordReset", "PasswordResetLinkSent", "Login", "Authenticated"),
        *("Validated", "Failed", "Logout", "CurrentDeviceLogout", "OtherDeviceLogout"),
    )
)
_SENDING = tuple(
    f"Illuminate\\Notifications\\Events\\Notification{stage}" for stage in ("Sending", "Sent", "Failed")
)
# The type of the object, the events, and their property that holds it.
_FIRED = (
    (names.AUTHENTICATABLE, _AUTH, "user"),
    (names.NOTIFIABLE, _SENDING, "notifiable"),
    (names.NOTIFICATION, _SENDING, "notification"),
)


def fired_with(shape: Shape) -> list[tuple[str, str]]:
    """Each event, with the property in which it holds an object of this class. Each has a stub."""
    return [(event, prop) for type_, events, prop in _FIRED if shape.is_a(type_) for event in events]
