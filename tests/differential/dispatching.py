"""The code that sends a program's job on its way, in each style that applications use."""

from tests.differential.blueprint import JOB
from tests.differential.spelling import block

# What is done with `$job`. Whether that queues it is for Laravel to show.
STYLES = {
    "static": None,
    "function": "dispatch($job);",
    "bus": "Bus::dispatch($job);",
    "push": "Queue::push($job);",
    "later": "Queue::later(60, $job);",
    "helper": "$this->handOver($job);",
    "service": "(new Courier{number}())->deliver($job);",
    "at once": "$job->handle();",
    "sync": "dispatch_sync($job);",
    "at once or helper": "if (isset($input['now'])) {{ $job->handle(); }} else {{ $this->handOver($job); }}",
    "first in a chain": "Bus::chain([$job, new Step{number}()])->dispatch();",
    "later in a chain": "Bus::chain([new Step{number}(), $job])->dispatch();",
    "withChain": "Step{number}::withChain([$job])->dispatch();",
}


def _given(prop):
    """The values change with the type, so the call does too. An unchanged call is trusted to fit."""
    return f"$input[['{prop.label}', '{'|'.join(prop.type or ())}'][0]]"


def declarations(program, job, number):
    """`Sender::send($input)` takes the job's values by label, so the source fixes none of them."""
    properties = program.classes[JOB].properties
    arguments = ", ".join(f"{p.name}: {_given(p)}" for p in properties if p.is_parameter)
    setters = [
        f"if (array_key_exists('{p.label}', $input)) {{ $job->{p.setter}({_given(p)}); }}"
        for p in properties
        if p.filled == "setter"
    ]
    if program.dispatch == "static":
        statements = [f"{'$job = ' if setters else ''}{job}::dispatch({arguments});", *setters]
    else:
        ending = STYLES[program.dispatch].format(number=number)
        statements = [f"$job = new {job}({arguments});", *setters, ending]

    methods = [block("public function send(array $input): void", statements)]
    if "handOver" in statements[-1]:
        methods.append(block("private function handOver($job): void", ["dispatch($job);"]))
    found = {f"Sender{number}": block(f"class Sender{number}", methods)}
    if "Courier" in statements[-1]:
        deliver = block("public function deliver(object $parcel): void", ["Queue::push($parcel);"])
        found[f"Courier{number}"] = block(f"class Courier{number}", [deliver])
    # In every revision, so that a change of style deletes no job.
    step = ["use Dispatchable, Queueable;", block("public function handle(): void", [])]
    return found | {f"Step{number}": block(f"class Step{number} implements ShouldQueue", step)}
