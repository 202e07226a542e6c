"""Pieces of projects, which the tests add together."""


def job(members="public function __construct(public int $id) {}", work="record($this->id);", name="Report"):
    return f"""--- Jobs/{name}
class {name} implements ShouldQueue
{{
    use Queueable;

    {members}

    public function handle()
    {{
        {work}
    }}
}}
"""


def caller(code="Report::dispatch(1);"):
    return f"--- Http/Controller\nclass Controller\n{{\n    public function store($name) {{ {code} }}\n}}\n"


def settings(text):
    return f"--- queuesafe.toml\n{text}\n"


IDLE = caller("")
WITH_FORMAT = "public function __construct(public int $id, public string $format) {}"
OLD = job() + caller()
GUARDED = job(WITH_FORMAT, "record($this->id, $this->format ?? 'csv');") + caller("Report::dispatch(1, 'a');")
UNGUARDED = GUARDED.replace(" ?? 'csv'", "")
