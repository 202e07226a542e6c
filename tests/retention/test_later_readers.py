"""A property is stored first, and only a later release starts to read it."""

import pytest

from tests.retention.conftest import day
from tests.retention.projects import caller, job

LOCALE = ", public string $locale"
PAID = """--- Events/Paid
class Paid extends Happening { function __construct(public int $id{new}) {} }
--- Events/Happening
abstract class Happening { function language() { return $this->locale; } }
--- Providers/Events
class Events extends ServiceProvider { function boot() { Event::listen(Paid::class, Thank::class); } }
--- Listeners/Thank
class Thank implements ShouldQueue { function handle(%s $event) { record($event->id); {read} } }
""" + caller("event(new Paid(1, 'en'));")
ADDRESS = """--- Address
class Address
{
    function __construct(public string $city{new}) {}
    function language() { return $this->locale; }
}
--- Buyer
class Buyer { function __construct(public Address $address) {} }
"""
TENANCY = "--- Jobs/Tenancy\nclass Tenancy { function handle($job, $next) { {read} $next($job); } }\n"
PROVIDER = "--- Providers/Jobs\nclass Jobs extends ServiceProvider { function boot() { %s } }\n"
PIPED = PROVIDER % "Bus::pipeThrough([Tenancy::class]);"
PRINTER = "--- Printer\nclass Printer { function print(%s $report) { record($report->id); {read} } }\n"
BUILT = "function __construct(public int $id{new}) {}"
REPORT = caller("Report::dispatch(1, 'en');")


def holding(parameter, given):
    return (
        ADDRESS
        + job(f"function __construct({parameter}) {{}}", "{read}")
        + caller(f"Report::dispatch({given});")
    )


# The project, and the read that is added last.
READERS = {
    "a middleware": (
        job(BUILT + " function middleware() { return [new Tenancy]; }") + TENANCY + REPORT,
        "record($job->locale);",
    ),
    "a middleware for every job": (
        job(BUILT) + TENANCY + PIPED + REPORT,
        "record($job->locale);",
    ),
    **{
        f"a service that takes {type_ or 'anything'}": (
            job(BUILT, "(new Printer)->print($this);") + PRINTER % type_ + REPORT,
            "record($report->locale);",
        )
        for type_ in ("", "object", "ShouldQueue", "Report")
    },
    **{
        f"a listener for {type_ or 'anything'}, by {read}": (PAID % type_, f"record($event->{read});")
        for type_ in ("", "Happening", "Paid")
        for read in ("locale", "language()")
    },
    "the job's own method, which was not called": (
        job(BUILT + " private function language() { return $this->locale; }", "{read}") + REPORT,
        "record($this->language());",
    ),
    "a held object's getter": (
        holding("private Address $address", "new Address('Oslo', 'en')"),
        "record($this->address->language());",
    ),
    "an object in a held object": (
        holding("private Buyer $buyer", "new Buyer(new Address('Oslo', 'en'))"),
        "record($this->buyer->address->locale);",
    ),
    "an object in an array": (
        holding("private array $addresses", "[new Address('Oslo', 'en')]"),
        "foreach ($this->addresses as $address) { record($address->locale); }",
    ),
    "an object in a collection": (
        holding("private \\Illuminate\\Support\\Collection $all", "collect([new Address('Oslo', 'en')])"),
        "$this->all->each(fn ($address) => record($address->language()));",
    ),
    "an object in a package's collection": (
        holding(
            "/** @var Address[] */ private \\Ramsey\\Collection\\Collection $all",
            "new \\Ramsey\\Collection\\Collection([new Address('Oslo', 'en')])",
        ),
        "foreach ($this->all as $address) { record($address->locale); }",
    ),
    "a rate limiter": (
        job(
            BUILT
            + " function middleware() { return [new \\Illuminate\\Queue\\Middleware\\RateLimited('a')]; }"
        )
        + PROVIDER % "\\RateLimiter::for('a', function ($job) { {read} });"
        + REPORT,
        "record($job->locale);",
    ),
    "a callback before each job": (
        job(BUILT) + PROVIDER % "Queue::before(function ($event) { {read} });" + REPORT,
        "record(unserialize($event->job->payload()['data']['command'])->locale);",
    ),
    "a trait that the job now uses": (
        job(BUILT + " {read}")
        + "--- Logs\ntrait Logs { function failed() { record($this->locale); } }\n"
        + REPORT,
        "use Logs;",
    ),
    "a service that is now handed the job": (
        job(BUILT, "{read}") + (PRINTER % "").replace("{read}", "record($report->locale);") + REPORT,
        "(new Printer)->print($this);",
    ),
    **{
        f"a service that a listener for {type_ or 'anything'} now hands the event": (
            PAID % type_ + (PRINTER % "").replace("{read}", "record($report->locale);"),
            "(new Printer)->print($event);",
        )
        for type_ in ("", "Paid")
    },
    "a package that is now handed what the job holds": (
        holding("private $address", "new Address('Oslo', 'en')"),
        "Geocoder::find($this->address);",
    ),
    "a package that a middleware now hands the job": (
        job(BUILT + " function middleware() { return [new Tenancy]; }") + TENANCY + REPORT,
        "Tracer::start($job);",
    ),
    "a package that an untyped service now hands the job": (
        job(BUILT, "(new Printer)->print($this);") + PRINTER % "" + REPORT,
        "Pdf::of($report);",
    ),
    "an object in an untyped property": (
        holding("private $address", "new Address('Oslo', 'en')"),
        "record($this->address->locale);",
    ),
}


@pytest.mark.parametrize("ago", [5, 200])
@pytest.mark.parametrize("name", READERS)
def test_a_new_read_waits_for_the_payloads_that_lack_the_property(past, name, ago):
    project, read = READERS[name]
    stored = project.replace("{new}", LOCALE)
    past.commit(400, project.replace("{new}", "").replace("{read}", "").replace(", 'en'", ""))
    past.commit(ago, stored.replace("{read}", ""))
    report = past.check(stored.replace("{read}", read))
    assert report.summary == (["breaking property-missing"] if ago == 5 else [])
    assert (f"free from {day(-85)}" in report.messages) == (ago == 5)


@pytest.mark.parametrize(
    ("delay", "expected"), [("60", []), ("now()->addYear()", ["breaking property-missing"])]
)
def test_a_long_delay_keeps_older_payloads_waiting_for_a_new_read(past, delay, expected):
    project = job(BUILT, "{read}") + caller(f"Report::dispatch(1, 'en')->delay({delay});")
    stored = project.replace("{new}", LOCALE)
    past.commit(400, project.replace("{new}", "").replace("{read}", ""))
    past.commit(200, stored.replace("{read}", ""))
    assert past.check(stored.replace("{read}", "record($this->locale);")).summary == expected


@pytest.mark.parametrize(
    ("naming", "provider"), [("function middleware() { return [new Tenancy]; }", ""), ("", PIPED)]
)
def test_a_new_middleware_reads_older_payloads(past, naming, provider):
    stored = BUILT.replace("{new}", LOCALE)
    past.commit(400, job() + REPORT)
    past.commit(5, job(stored) + REPORT)
    middleware = TENANCY.replace("{read}", "record($job->locale);")
    assert past.check(job(stored + naming) + middleware + provider + REPORT).summary == [
        "breaking property-missing"
    ]


@pytest.mark.parametrize(("ago", "expected"), [(5, ["unverified array-key-missing"]), (200, [])])
def test_a_key_that_was_added_to_a_requests_array_is_read_later(past, ago, expected):
    def project(added, read):
        built = "function __construct(private array $data) {}"
        return job(built, f"record($this->data['name']{read});") + caller(
            f"$data = request()->all(); {added} Report::dispatch($data);"
        )

    past.commit(400, project("", ""))
    past.commit(ago, project("$data['by'] = 1;", ""))
    assert past.check(project("$data['by'] = 1;", ", $this->data['by']")).summary == expected


@pytest.mark.parametrize(("ago", "expected"), [(5, ["breaking array-key-missing"]), (200, [])])
@pytest.mark.parametrize(
    "name",
    [
        "a middleware",
        "a middleware for every job",
        "a service that takes anything",
        "a listener for anything, by locale",
    ],
)
def test_other_code_asks_for_a_key_that_was_added_lately(past, name, ago, expected):
    def project(added, is_read):
        text, read = READERS[name]
        text = text.replace("{new}", ", public array $locale").replace("'en'", f"['name' => 'en'{added}]")
        return text.replace("{read}", read.replace("->locale", "->locale['region']") * is_read)

    past.commit(400, project("", False))
    past.commit(ago, project(", 'region' => 'GB'", False))
    assert past.check(project(", 'region' => 'GB'", True)).summary == expected
