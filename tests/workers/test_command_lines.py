"""Workers as people write them."""

import pytest

from queuesafe.change.worker_files import may_declare_workers
from queuesafe.queues.command_lines import commands
from queuesafe.queues.deployment_files import vapor_queues

# A file name, its text, and `connection|queues` for each worker. `?` cannot be worked out.
FILES = {
    "supervisor": (
        "w.conf",
        "command=php /app/artisan queue:work sqs --queue=a,b",
        "sqs|a,b",
    ),
    "supervisor with a comment": ("w.conf", "command=php artisan queue:work --queue=a ; --queue=b", "|a"),
    "supervisor over two lines": ("w.conf", "command=php artisan queue:work\n  --queue=a\nuser=www", "|a"),
    "supervisor variable": ("w.conf", "command=php artisan queue:work --queue=%(ENV_QUEUES)s", "|?"),
    "supervisor process number": ("w.conf", "command=php artisan queue:work --name=%(process_num)02d", "|"),
    "switched off": (
        "w.conf",
        "[a]\ncommand=artisan queue:work a\nautostart=false\n[b]\ncommand=artisan queue:work b",
        "b|",
    ),
    "a program for staging": (
        "w.conf",
        "[program:dev-worker]\ncommand=artisan queue:work a\n[program:shop]\ncommand=artisan queue:work b",
        "b|",
    ),
    "a program named after its queue": (
        "w.conf",
        "[program:qa]\ncommand=artisan queue:work --queue=default,qa",
        "|default,qa",
    ),
    "a program named after its work": ("w.conf", "[program:dev-portal]\ncommand=artisan queue:work", "|"),
    "a service that another takes over": (
        "compose.yml",
        "services:\n  staging: &worker\n    command: artisan queue:work a\n  prod:\n    <<: *worker",
        "a|",
    ),
    "a stage for development": (
        "Dockerfile",
        "FROM php AS dev\nCMD php artisan queue:work a\nFROM php\nCMD php artisan queue:work b",
        "b|",
    ),
    "a service for development": (
        "compose.yml",
        "services:\n  worker-dev:\n    command: artisan queue:work a\n"
        "  docs:\n    command: artisan queue:work b",
        "b|",
    ),
    "a profile for development": (
        "compose.yml",
        "services:\n  a:\n    command: artisan queue:work a\n    profiles: ['dev']\n"
        "  b:\n    command: artisan queue:work b\n    profiles: [dev, workers]",
        "b|",
    ),
    "Redis cluster": ("w.conf", "command=php artisan queue:work --queue={a},{b}", "|{a},{b}"),
    "a space in the list": ("w.sh", 'php artisan queue:work --queue="a, b"', "|a, b"),
    "commented out": ("w.conf", ";command=php artisan queue:work\n# php artisan queue:work", ""),
    "systemd": (
        "w.service",
        "Description=artisan queue:work\nExecStart=php artisan queue:work \\\n  redis \\\n  --queue=a",
        "redis|a",
    ),
    "systemd template": ("w@.service", "ExecStart=php artisan queue:work --queue=%i", "|?"),
    "systemd environment": (
        "w.service",
        'Environment="Q=a,b"\nExecStart=php artisan queue:work --queue=${Q}',
        "|a,b",
    ),
    "Procfile": ("Procfile", "w: php artisan queue:restart && php artisan queue:listen --queue a", "|a"),
    "Windows line ends": ("Procfile", "w: php artisan queue:work \\\r\n --queue=a\r\nweb: serve\r\n", "|a"),
    "values after spaces": (
        "w.sh",
        "php artisan queue:work --tries 3 --daemon redis --queue 'a,b' -vv",
        "redis|a,b",
    ),
    "options before the command": ("w.sh", "php artisan --no-ansi queue:work --queue=a", "|a"),
    "background": (
        "w.sh",
        "php artisan queue:work --queue=a >/dev/null 2>&1 &\nphp artisan queue:work x &",
        "|a x|",
    ),
    "in a loop": ("w.sh", "while true; do\n  php artisan queue:work\ndone", "|"),
    "loop variable": ("w.sh", "for q in a b; do php artisan queue:work --queue=$q & done", "|?"),
    "shell fallback": ("w.sh", 'php artisan queue:work --queue="${QUEUES:-a,b}"', "|a,b$QUEUES"),
    "shell assignment": ("w.sh", 'QUEUES="${Q:-a}"\nexec $PHP $ARTISAN queue:work --queue="$QUEUES"', "|a$Q"),
    "shell arguments": ("w.sh", 'exec php artisan queue:work "$@"', "?|?"),
    "shell function": ("w.sh", 'start() { $CONSOLE queue:work --queue="$1"; }', "|?"),
    "only mentioned": ("w.sh", 'echo "Run php artisan queue:work"\npkill -f "artisan queue:work"', ""),
    "after a message": ("w.sh", 'echo "Starting" && php artisan queue:work --queue=a', "|a"),
    "other commands": ("w.sh", "php artisan horizon:terminate\nphp artisan queue:work-off\ncd horizon", ""),
    "another environment": ("w.sh", "php artisan queue:work --env=staging --queue=a", ""),
    "written by a Dockerfile": (
        "Dockerfile",
        "RUN printf '[program:w]\\ncommand=php artisan queue:work --queue=a\\nuser=www' > /etc/w.conf",
        "|a",
    ),
    "Dockerfile": ("Dockerfile", 'CMD ["php", "artisan", "queue:work", "redis", "--queue=a,b"]', "redis|a,b"),
    "entry point": ("Dockerfile", 'ENTRYPOINT ["php","artisan","queue:work"]\nCMD ["--queue","a"]', "|a"),
    "cron": ("crontab", "* * * * * cd /app && php artisan queue:work --stop-when-empty >> /dev/null", "|"),
    "Compose": (
        "c.yml",
        '  w:\n    command: sh -c "php artisan queue:work --queue=a"\n    restart: always',
        "|a",
    ),
    "Compose folded": (
        "c.yml",
        "    command: >\n      php artisan queue:work\n      redis\n      --queue=a\n",
        "redis|a",
    ),
    "Compose health check": ("c.yml", """  test: ["CMD-SHELL", "pgrep -f 'artisan queue:work'"]""", ""),
    "Compose service called horizon": ("c.yml", "  horizon:\n    container_name: horizon", ""),
    "a script in YAML": ("c.yml", "  - |\n    while true; do\n      php artisan queue:work\n    done", "|"),
    "a list of commands": ("c.yml", "  - php artisan queue:work\n  - php artisan other --queue=a", "|"),
    "Kubernetes list": (
        "k.yaml",
        "  command:\n  - php\n  - artisan\n  - queue:work\n  - redis\n  - --queue\n  - 'a,b'\n- name: web",
        "redis|a,b",
    ),
    "Kubernetes args": ("k.yaml", '  command: [php, artisan]\n  args: ["queue:work", "--queue=a"]', "|a"),
    "Kubernetes split": (
        "k.yaml",
        '  command: ["php", "artisan", "queue:work"]\n  args:\n    - "--queue=a"\n  env:\n    - name: X',
        "|a",
    ),
    "Kubernetes variable": ("k.yaml", '  args: ["queue:work", "--queue=$(QUEUES)"]', "|?"),
    "Helm": ("k.yaml", "  - artisan\n  - queue:work\n  - --queue={{ .Values.queues }}", "|?"),
    "Helm extra arguments": ("k.yaml", "  - queue:work\n  {{- toYaml .Values.args | nindent 2 }}", "?|?"),
    "JSON": ("t.json", '"command": [\n  "artisan",\n  "queue:work",\n  "--queue=a"\n],\n"cpu": 256', "|a"),
    "pm2": ("e.js", "  script: 'artisan',\n  args: 'queue:work --queue=a',\n  instances: 2,", "|a"),
    "pm2 on one line": ("e.js", "{ script: 'artisan', args: 'queue:work', interpreter: 'php' },", "|"),
    "fly.toml": (
        "fly.toml",
        '[processes]\n  worker = "php artisan queue:listen --queue=a"\n  cron = "cron -f"',
        "|a",
    ),
}


def spelt(setting):
    return "?" if setting.text is None else "$".join([setting.text, *setting.variables])


@pytest.mark.parametrize(("path", "text", "expected"), FILES.values(), ids=FILES)
def test_reads_the_workers_of_a_file(path, text, expected):
    assert " ".join(f"{spelt(c.connection)}|{spelt(c.queues)}" for c in commands(path, text)) == expected


@pytest.mark.parametrize(
    ("setting", "starts"),
    [
        *((f"autostart={off}", False) for off in ("no", "0", "off", "False", "false ; until Monday")),
        ("autostart: false", False),
        ("numprocs = 0", False),
        *((on, True) for on in ("autostart=yes", "; autostart=false", "numprocs=04", "[b]\nautostart=no")),
    ],
)
def test_knows_how_supervisor_spells_off(setting, starts):
    assert bool([*commands("w.conf", f"[a]\ncommand=php artisan queue:work\n{setting}")]) == starts


def test_points_at_the_line_that_names_the_queues():
    (command,) = commands("w.sh", "\nphp artisan queue:work \\\n  --tries=3 \\\n  --queue=a\n")
    assert command.at == ("w.sh", 4)


@pytest.mark.parametrize(
    ("production", "expected"),
    [
        ("    queues:\n      - main\n      - mail: 10 # slow\n    memory: 512", ["main", "mail"]),
        ("    queues:\n    - 'main'\n    build:\n    - composer install", ["main"]),
        ("    queues: [main, mail.fifo]", ["main", "mail.fifo"]),
        ("    queues: false", []),
        ("    memory: 512", ["shop-production"]),
        ("    <<: *shared", [None]),
    ],
)
def test_reads_vapor(production, expected):
    text = f"name: shop\nenvironments:\n  staging:\n    queues: [other]\n  production:\n{production}\n"
    assert [command.queues.text for command in vapor_queues("vapor.yml", text)] == expected


DECLARING = """
    Procfile Dockerfile.worker docker/prod.Dockerfile compose.yaml docker-compose.prod.yml vapor.yml fly.toml
    k8s/overlays/production/worker.yaml deploy/worker@.service .platform/hooks/postdeploy/01_worker.sh
    .ebextensions/worker.config etc/s6-overlay/s6-rc.d/queue/run ecosystem.config.js api/config/horizon.php
    roles/app/templates/worker.conf.j2 .aws/task-definition.json supervisord.conf.template
    docker/rootfs/usr/local/bin/start-worker deploy/pdf-preview-worker.conf deploy/docs-worker.conf
    deploy/github-sync.service s6-rc.d/translations-worker/run docker/DockerfileWorkerProd .env.production
    .github/docker/supervisord.conf
"""
OTHERS = """
    README.md docs/worker.conf composer.json package.json pnpm-lock.yaml docker-compose.dev.yml LICENSE
    docker-compose.override.yml docker/local/supervisord.conf scripts/dev.sh .github/workflows/tests.yml
    .gitlab-ci.yml .ddev/config.yaml k8s/overlays/staging/worker.yaml deploy/worker.conf.example
    resources/js/app.js Procfile.dev .pre-commit-config.yaml queuesafe.toml app/Jobs/Report.php
    compose.preview.yml docker-compose-demo.yml deploy/staging-worker.conf docker/DockerfileWorkerDev
    .env.example .env.production.example
"""


@pytest.mark.parametrize("path", DECLARING.split() + OTHERS.split())
def test_tells_by_its_path_whether_a_file_may_declare_workers(path):
    assert may_declare_workers(path) == (path in DECLARING.split())
