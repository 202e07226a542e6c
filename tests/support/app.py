"""Small apps that run on the Laravel under test, written as one declaration a class."""

import json
import re

_IMPORTS = (
    *(r"Illuminate\Bus\Batchable", r"Illuminate\Bus\Queueable", r"Illuminate\Queue\SerializesModels"),
    *(r"Illuminate\Queue\InteractsWithQueue", r"Illuminate\Contracts\Queue\ShouldQueue"),
    *(r"Illuminate\Contracts\Queue\ShouldBeEncrypted", r"Illuminate\Contracts\Broadcasting\ShouldBroadcast"),
    *(r"Illuminate\Database\Eloquent\Model", r"Illuminate\Mail\Mailable", r"Illuminate\Support\Carbon"),
    *(r"Illuminate\Notifications\Notification", r"Illuminate\Support\Collection"),
)


def classes(*declarations):
    """The file of each declaration, in the namespace App."""
    imports = "".join(f"use {name};\n" for name in _IMPORTS)
    names = (re.search(r"\b(?:class|enum|trait|interface) (\w+)", code)[1] for code in declarations)
    return {
        f"app/{name}.php": f"<?php\n\nnamespace App;\n\n{imports}\n{code}\n"
        for name, code in zip(names, declarations, strict=True)
    }


def job(members, reads="", name="Report", traits="Queueable, SerializesModels", implements="ShouldQueue"):
    return f"""class {name} implements {implements}
{{
    use {traits};

    {members}

    public function handle()
    {{
        record({reads});
    }}
}}"""


def takes(parameters):
    return f"public function __construct({parameters}) {{}}"


def release(repo, laravel, *declarations):
    """Commits an app on main."""
    repo.commit({"composer.json": laravel.versions.composer_json(), **classes(*declarations)})


def judged(repo, payloads, *flags):
    """The JSON report of `payloads`, with its exit status as `status`."""
    result = repo.queuesafe("payloads", "-", "--format", "json", *flags, stdin="\n".join(payloads))
    assert result.stdout, result.stderr
    return json.loads(result.stdout) | {"status": result.returncode}


def causes(report):
    return sorted(
        (found["rule"], found["class"].removeprefix("App\\"), found["member"]) for found in report["findings"]
    )


def merge(repo):
    """Commits the edit and one more, so that the base which `payloads` guesses has the edit too."""
    repo.commit({})
    repo.commit({})
