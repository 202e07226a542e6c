"""An app, and an edit to it for each kind of migration plan."""

from tests.support.app import classes, job, takes
from tests.support.php import COMPOSER

ANSWERS = (
    "the queue is drained first.",
    "`php artisan queue:restart`",
    "none needed",
    "2027-03-01",
)


def dispatching(code):
    return classes(f"class Controller {{ public function store() {{ {code} }} }}")


def config(path, array):
    return {f"config/{path}.php": f"<?php\n\nreturn {array};\n"}


def horizon(*queues):
    supervisor = f"['connection' => 'redis', 'queue' => {list(queues)}]"
    return config("horizon", f"['environments' => ['production' => ['main' => {supervisor}]]]")


def within(namespace, files):
    folder = namespace.replace("\\", "/")
    return {
        path.replace("app/", f"app/{folder}/"): text.replace("namespace App;", f"namespace App\\{namespace};")
        for path, text in files.items()
    }


REPORT = classes(job(takes("public int $id"), "$this->id"))
SENT = "Report::dispatch(1)->onQueue('reports')->delay(now()->addHours(2));"
APP = {
    "composer.json": COMPOSER.replace('^13.0"', '^11.0", "php": "^8.2"'),
    **config("queue", "['default' => 'redis', 'connections' => ['redis' => ['driver' => 'redis']]]"),
    **horizon("default", "reports"),
    **REPORT,
    **dispatching(SENT),
}
RESHAPED = classes(job(takes("public int $id, public string $format"), "$this->id, $this->format"))
NAMES = ["Daily", "Weekly", "Monthly", "Yearly"]
MAILS = classes(*(job(takes("public int $id"), "$this->id", name) for name in NAMES))
BASE = "abstract class BaseJob { public function __construct(public readonly int $id) {} }"
ALIAS = {"app/Old.php": "<?php\n\nclass_alias(App\\Report::class, 'App\\Old');\n"}

# The commits on main after the app's first, and the edit.
CHANGES = {
    "reshape": ([], RESHAPED),
    "deletion": ([], {"app/Report.php": None, **dispatching("")}),
    "rename": ([], classes(job(takes("public int $reportId"), "$this->reportId"))),
    "revert": ([classes(job(takes("public array $ids"), "$this->ids"))], REPORT),
    "retirement": ([ALIAS], dict.fromkeys(ALIAS)),
    "queue-move": ([], horizon("default", "exports") | dispatching(SENT.replace("reports", "exports"))),
    "new-queue": ([], dispatching(SENT.replace("reports", "exports"))),
    "moved-folder": (
        [within("Mails", MAILS)],
        dict.fromkeys(within("Mails", MAILS)) | within("Digests", MAILS),
    ),
    "base-class": (
        [MAILS],
        classes(
            BASE, *(job("", "$this->id", name).replace(" impl", " extends BaseJob impl") for name in NAMES)
        ),
    ),
}


def edited(repo, kind):
    commits, edit = CHANGES[kind]
    for files in (APP, *commits):
        repo.commit(files)
    repo.git("switch", "-qc", "feature")
    repo.stage(edit)
    return repo


def answered(draft):
    for answer in ANSWERS:
        draft = draft.replace("TODO", answer, 1)
    return draft
