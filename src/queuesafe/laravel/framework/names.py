"""The framework's classes that mean something to a payload."""

from queuesafe.php.model.shape import Shape

SHOULD_QUEUE = "Illuminate\\Contracts\\Queue\\ShouldQueue"
SHOULD_BE_UNIQUE = "Illuminate\\Contracts\\Queue\\ShouldBeUnique"
SHOULD_BROADCAST = "Illuminate\\Contracts\\Broadcasting\\ShouldBroadcast"
SHOULD_BROADCAST_NOW = "Illuminate\\Contracts\\Broadcasting\\ShouldBroadcastNow"
SERIALIZES_MODELS = "Illuminate\\Queue\\SerializesModels"
QUEUEABLE = "Illuminate\\Bus\\Queueable"
BATCHABLE = "Illuminate\\Bus\\Batchable"
EVENT_DISPATCHABLE = "Illuminate\\Foundation\\Events\\Dispatchable"
DISPATCHABLE = "Illuminate\\Foundation\\Bus\\Dispatchable"
INTERACTS_WITH_QUEUE = "Illuminate\\Queue\\InteractsWithQueue"
MAILABLE = "Illuminate\\Mail\\Mailable"
NOTIFICATION = "Illuminate\\Notifications\\Notification"
NOTIFIABLE = "Illuminate\\Notifications\\Notifiable"
MODEL = "Illuminate\\Database\\Eloquent\\Model"
MODEL_IDENTIFIER = "Illuminate\\Contracts\\Database\\ModelIdentifier"
MODEL_COLLECTION = "Illuminate\\Database\\Eloquent\\Collection"
COLLECTION = "Illuminate\\Support\\Collection"
CARBON = "Illuminate\\Support\\Carbon"
AUTHENTICATABLE = "Illuminate\\Contracts\\Auth\\Authenticatable"
BROADCASTS_EVENTS = "Illuminate\\Database\\Eloquent\\BroadcastsEvents"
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
    (AUTHENTICATABLE, _AUTH, "user"),
    (NOTIFIABLE, _SENDING, "notifiable"),
    (NOTIFICATION, _SENDING, "notification"),
)


def fired_with(shape: Shape) -> list[tuple[str, str]]:
    """Each event, with the property in which it holds an object of this class. Each has a stub."""
    return [(event, prop) for type_, events, prop in _FIRED if shape.is_a(type_) for event in events]
