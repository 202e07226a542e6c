"""Random programs that gain a property, and do something with it that an old payload may not survive.

The old worker calls `record('work', ...)`. An edit is safe if old payloads still make just those calls.
"""

from random import Random
from typing import NamedTuple

from tests.differential.spelling import block, php_file

# For each type: what new jobs get, and the defaults to choose from. 'csv' is what the old code used.
TYPES = {
    "string": ("'pdf'", ("''", "'csv'", "null")),
    "int": ("time()", ("0", "null")),
    "bool": ("true", ("false", "null")),
    "array": ("['pdf']", ("[]", "['csv']", "null")),
    "Money": ("new Money(5)", ("null",)),
}
# Each pair tests that the value is absent, and that it is there.
TESTS = (
    ("! VALUE", "VALUE"),
    ("empty(VALUE)", "! empty(VALUE)"),
    ("! isset(VALUE)", "isset(VALUE)"),
    ("VALUE === null", "VALUE !== null"),
    ("is_null(VALUE)", "! is_null(VALUE)"),
    ("blank(VALUE)", "filled(VALUE)"),
)
WORK = "record('work', ID, 'csv');"
# The new worker's statements, and the types that they suit.
USES = {
    "returns early": (f"if (ABSENT) {{ return; }} {WORK}", TYPES),
    "works only if given": (f"if (PRESENT) {{ {WORK} }}", TYPES),
    "throws": (f"if (ABSENT) {{ throw new \\LogicException(); }} {WORK}", TYPES),
    "opts out": (f"if (PRESENT) {{ return; }} {WORK}", TYPES),
    "does more if given": (f"{WORK} if (PRESENT) {{ record('more', VALUE); }}", TYPES),
    "returns after the work": (f"{WORK} if (ABSENT) {{ return; }} record('more', VALUE);", TYPES),
    "keeps the old path": (f"if (ABSENT) {{ {WORK} return; }} record('work', ID, VALUE);", TYPES),
    "passes it on": (f"{WORK} Notes::required(VALUE);", TYPES),
    "passes it where null is welcome": (f"{WORK} Notes::optional(VALUE);", TYPES),
    "replaces a literal": ("record('work', ID, VALUE);", ["string"]),
    "falls back on null": ("record('work', ID, VALUE ?? 'csv');", ["string"]),
    "falls back on false": ("record('work', ID, VALUE ?: 'csv');", ["string"]),
    "drops what is stale": (f"if (time() - VALUE > 3600) {{ return; }} {WORK}", ["int"]),
    "works for each": ("foreach (VALUE as $format) { record('work', ID, $format); }", ["array"]),
    "does more for each": (f"{WORK} foreach (VALUE as $format) {{ record('more', $format); }}", ["array"]),
    "reads its member": (f"{WORK} record('more', VALUE->amount);", ["Money"]),
    "reads its member if given": (f"{WORK} Notes::amount(VALUE?->amount);", ["Money"]),
    "leaves it to a web page": (WORK, TYPES),
}
# What has the property, and how the worker's entry point names that object.
CARRIERS = {
    "job": "$this",
    "job without SerializesModels": "$this",
    "event": "$event",
    "held": "$this->order",
}
PLACES = ("entry point", "private method", "collaborator", "collaborator's handle method", "values passed on")


class Edit(NamedTuple):
    number: int
    carrier: str
    place: str
    use: str
    type: str
    # Empty where the property has none.
    default: str
    test: tuple
    through_local: bool
    # Whether `tags()`, which runs only at dispatch, reads it too.
    tagged: bool

    @property
    def namespace(self):
        return f"App\\Pair{self.number}"

    @property
    def statement(self):
        return f"(new \\{self.namespace}\\Sender())->send();"

    def files(self, edited):
        declarations = _Side(self, edited).declarations()
        return {
            f"app/Pair{self.number}/{name}.php": php_file(self.namespace, text)
            for name, text in declarations.items()
        }


def random_edit(seed, number):
    random = Random(f"{seed}/{number}")
    use = random.choice(list(USES))
    type = random.choice(list(USES[use][1]))
    return Edit(
        number,
        random.choice(list(CARRIERS)),
        random.choice(PLACES),
        use,
        type,
        "" if random.random() < 0.2 else random.choice(TYPES[type][1]),
        random.choice(TESTS),
        through_local=random.random() < 0.25,
        tagged=random.random() < 0.25,
    )


class _Side:
    def __init__(self, edit, edited):
        self.edit, self.edited = edit, edited
        self.owner = {"event": "PlacedEvent", "held": "Order"}.get(edit.carrier, "Report")
        self.type = f"?{edit.type}" if edit.default == "null" else edit.type

    def declarations(self):
        entry, helpers, found = self._worker(CARRIERS[self.edit.carrier])
        state, built = self._state(), f"new {self.owner}(7{self._new(f', {TYPES[self.edit.type][0]}')})"
        if self.edit.carrier == "event":
            handle = block("public function handle(PlacedEvent $event): void", entry)
            found["PlacedEvent"] = block("class PlacedEvent", state)
            found["Listener"] = block("class Listener implements ShouldQueue", [handle, *helpers])
            send = ["Event::listen(PlacedEvent::class, Listener::class);", f"event({built});"]
        else:
            if self.edit.carrier == "held":
                found["Order"], built = block("class Order", state), f"new Report({built})"
                state = ["public function __construct(public Order $order) {}"]
            traits = (
                "use Queueable;" if "without" in self.edit.carrier else "use Queueable, SerializesModels;"
            )
            members = [traits, *state, block("public function handle(): void", entry), *helpers]
            found["Report"] = block("class Report implements ShouldQueue", members)
            send = [f"dispatch({built});"]
        found["Sender"] = block("class Sender", [block("public function send(): void", send)])
        return found | self._bystanders()

    def _new(self, code):
        return code if self.edited else ""

    def _state(self):
        default = f" = {self.edit.default}" if self.edit.default else ""
        constructor = f"public function __construct(public int $id{self._new(f', {self.edit.type} $extra')})"
        tags = block("public function tags(): array", [f"return [$this->id{self._new(', $this->extra')}];"])
        return [
            self._new(f"public {self.type} $extra{default};"),
            block(constructor, [self._new("$this->extra = $extra;")]),
            *([tags] if self.edit.tagged and self.owner == "Report" else []),
        ]

    def _worker(self, subject):
        """The statements of the entry point, the other methods of its class, and other classes."""
        place, owner = self.edit.place, self.owner
        if place == "entry point":
            return self._statements(f"{subject}->id", f"{subject}->extra"), [], {}
        if place == "private method":
            parameter, argument = (f"{owner} $event", subject) if subject == "$event" else ("", "")
            body = self._statements(f"{subject}->id", f"{subject}->extra")
            return [f"$this->run({argument});"], [block(f"private function run({parameter}): void", body)], {}
        if place == "values passed on":
            name, parameters = "run", f"int $id{self._new(f', {self.type} $given')}"
            arguments, body = (
                f"{subject}->id{self._new(f', {subject}->extra')}",
                self._statements("$id", "$given"),
            )
        else:
            name, parameters = "run" if place == "collaborator" else "handleOrder", f"{owner} $given"
            arguments, body = subject, self._statements("$given->id", "$given->extra")
        service = block("class Service", [block(f"public function {name}({parameters}): void", body)])
        return [f"app(Service::class)->{name}({arguments});"], [], {"Service": service}

    def _statements(self, id, value):
        code = USES[self.edit.use][0] if self.edited else WORK
        code = code.replace("ABSENT", self.edit.test[0]).replace("PRESENT", self.edit.test[1])
        if self.edit.through_local and "VALUE" in code:
            code, value = f"$value = {value}; {code}", "$value"
        return [code.replace("VALUE", value).replace("ID", id)]

    def _bystanders(self):
        type = self.edit.type
        notes = [
            block(f"public static function required({type} $value): void", ["record('more', $value);"]),
            block(f"public static function optional(?{type} $value): void", []),
            block("public static function amount(?int $amount): void", []),
        ]
        show = block(
            f"public function show({self.owner} $it)", [f"return [$it->id{self._new(', $it->extra')}];"]
        )
        return {
            "Money": block("class Money", ["public function __construct(public int $amount) {}"]),
            "Notes": block("class Notes", notes),
            "Page": block("class Page", [show]),
        }
