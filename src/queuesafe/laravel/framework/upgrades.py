"""The few upgrades that break stored jobs, and the packages whose jobs cannot run without them."""

from typing import Literal, NamedTuple

from queuesafe.laravel.framework.versions import LARAVEL
from queuesafe.php.model.composer import Version, Versions
from queuesafe.php.model.source import short

# The newest release of Laravel that the table covers.
NEWEST_KNOWN = (13, 26)

# What an app must have for a row to concern it.
Concern = Literal[
    "default Redis prefix",
    "job that skips missing models",
    "closure",
    "stored object",
    "unique job",
    "unique job with a display name",
]


class Upgrade(NamedTuple):
    package: str
    # The first version that behaves differently.
    version: Version
    # Which jobs suffer: those written before that version and read from it on, the reverse, or both.
    direction: Literal["up", "down", "both"]
    concern: Concern
    # The first is what findings are called. A "stored object" or "closure" is an object of one of these.
    classes: tuple[str, ...]
    effect: str
    remedy: str
    is_certain: bool = True
    # The first version that stores the jobs in the newer way, if that came earlier.
    written_since: Version | None = None

    @property
    def words(self) -> list[str]:
        """A file has one of them if its code makes the row concern the app."""
        if self.concern == "closure":
            return ["function", "fn"]
        return ["ShouldBeUnique"] if self.concern.startswith("unique") else [*map(short, self.classes)]

    def breaks(self, writer: Versions, reader: Versions) -> bool:
        """Of a range, the newest version counts, as it does for Composer."""
        up, down = self._lies_between(writer, reader), self._lies_between(reader, writer)
        return (up and self.direction != "down") or (down and self.direction != "up")

    def _lies_between(self, older: Versions, newer: Versions) -> bool:
        is_before = older.limit <= (self.written_since or self.version)
        return is_before and older.limit <= newer.lowest and self.version < newer.limit


_DRAIN = "let these jobs finish before the deploy, and retry or forget the failed ones"
_LOCK = Upgrade(
    LARAVEL,
    (11,),
    "both",
    "unique job",
    ("Illuminate\\Bus\\UniqueLock",),
    "the key of a unique job's lock changes, so a duplicate of a waiting job can be queued",
    "let these jobs finish before the deploy, unless a second run does no harm",
    is_certain=False,
)
UPGRADES = (
    Upgrade(
        LARAVEL,
        (9,),
        "up",
        "closure",
        ("Illuminate\\Queue\\SerializableClosure",),
        "the class that queued closures were stored in is gone, so they cannot be restored",
        "deploy Laravel 8.62 or a later 8 first, and let the closures that were waiting run",
        written_since=(8, 62),
    ),
    Upgrade(
        LARAVEL,
        (11,),
        "both",
        "stored object",
        (
            "Illuminate\\Queue\\Middleware\\ThrottlesExceptions",
            "Illuminate\\Queue\\Middleware\\ThrottlesExceptionsWithRedis",
        ),
        "a stored ThrottlesExceptions loses its decay time, so the job is retried with no pause",
        _DRAIN,
    ),
    _LOCK,
    _LOCK._replace(version=(12, 41), concern="unique job with a display name"),
    _LOCK._replace(version=(12, 54), concern="unique job with a display name"),
    Upgrade(
        LARAVEL,
        (13,),
        "both",
        "default Redis prefix",
        ("Illuminate\\Queue\\RedisQueue",),
        "the default Redis prefix changes between `<app>_database_` and `<app>-database-`, "
        "so no worker takes the jobs that are waiting, unless production sets REDIS_PREFIX",
        "keep the prefix that production has now, in `redis.options.prefix` of config/database.php",
        is_certain=False,
    ),
    Upgrade(
        LARAVEL,
        (13,),
        "up",
        "job that skips missing models",
        ("Illuminate\\Queue\\Attributes\\DeleteWhenMissingModels",),
        "`deleteWhenMissingModels` is read from the payload, where older jobs do not have it, "
        "so one whose model is gone fails instead of being deleted",
        "let these jobs finish before the deploy, or forget those that fail with ModelNotFoundException",
    ),
    Upgrade(
        "nesbot/carbon",
        (3,),
        "down",
        "stored object",
        ("Carbon\\CarbonInterval", "Carbon\\CarbonPeriod"),
        "a stored CarbonInterval or CarbonPeriod, also as a delay, throws when it is restored",
        _DRAIN,
    ),
)


class QueueingPackage(NamedTuple):
    name: str
    # One of its jobs, which findings are called after.
    job: str
    # A stored class of the app that extends, implements or uses something in it is run by the package.
    namespace: str
    # The methods whose calls make the package queue jobs of its own.
    calls: tuple[str, ...] = ()


QUEUEING_PACKAGES = (
    QueueingPackage("filament/actions", "Filament\\Actions\\Exports\\Jobs\\ExportCsv", "Filament\\Actions"),
    QueueingPackage("laravel/ai", "Laravel\\Ai\\Jobs\\InvokeAgent", "Laravel\\Ai"),
    QueueingPackage("laravel/scout", "Laravel\\Scout\\Jobs\\MakeSearchable", "Laravel\\Scout"),
    QueueingPackage("laravel-workflow/laravel-workflow", "Workflow\\Signal", "Workflow"),
    QueueingPackage(
        "lorisleiva/laravel-actions", "Lorisleiva\\Actions\\Decorators\\JobDecorator", "Lorisleiva"
    ),
    QueueingPackage("maatwebsite/excel", "Maatwebsite\\Excel\\Jobs\\QueueExport", "Maatwebsite\\Excel"),
    QueueingPackage(
        "spatie/laravel-event-sourcing",
        "Spatie\\EventSourcing\\StoredEvents\\HandleStoredEventJob",
        "Spatie\\EventSourcing",
    ),
    QueueingPackage(
        "spatie/laravel-medialibrary",
        "Spatie\\MediaLibrary\\Conversions\\Jobs\\PerformConversionsJob",
        "Spatie\\MediaLibrary\\Conversions",
        ("addMediaConversion", "withResponsiveImages"),
    ),
    QueueingPackage(
        "spatie/laravel-queueable-action", "Spatie\\QueueableAction\\ActionJob", "Spatie\\QueueableAction"
    ),
    QueueingPackage(
        "spatie/laravel-webhook-client",
        "Spatie\\WebhookClient\\Jobs\\ProcessWebhookJob",
        "Spatie\\WebhookClient",
    ),
    QueueingPackage(
        "spatie/laravel-webhook-server",
        "Spatie\\WebhookServer\\CallWebhookJob",
        "Spatie\\WebhookServer",
        ("useSecret", "doNotSign"),
    ),
    QueueingPackage(
        "stancl/jobpipeline", "Stancl\\JobPipeline\\JobPipeline", "Stancl\\JobPipeline", ("shouldBeQueued",)
    ),
)
