"""The edit looks as if the file's author had made it."""

import pytest

from tests.support.php import COMPOSER, REPORT

HEAD = """<?php

namespace App\\Jobs;

use Illuminate\\Contracts\\Queue\\ShouldQueue;
use Illuminate\\Foundation\\Queue\\Queueable;

/** Für das Büro. */
class Report implements ShouldQueue
{
"""
BEFORE = f"""{HEAD}    use Queueable; // as generated

    public string $title = 'Übersicht';

    public function __construct(public int $id) {{}}

    public function handle()
    {{
        record($this->id, $this->title);
    }}
}}
"""
AFTER = f"""{HEAD}    use Queueable; // as generated

    public string $title = 'Résumé'; // shown on top

    /** Starts a report. */
    public function __construct(
        protected int $id, // the report
        /**
         * @var list<string>
         */
        public readonly array $sheets = [
            'März',
        ],
    ) {{}}

    public function handle()
    {{
        record($this->id, $this->title);
        record($this->sheets);
    }}
}}
"""
FIXED = f"""{HEAD}    use Queueable {{
        Queueable::__unserialize as private restoreProperties;
    }} // as generated

    public string $title = 'Übersicht'; // shown on top

    /**
     * @var list<string>
     */
    public array $sheets = [
        'März',
    ];

    /** Starts a report. */
    public function __construct(
        protected int $id, // the report
        array $sheets = [
            'März',
        ],
    ) {{
        $this->title = 'Résumé';
        $this->sheets = $sheets;
    }}

    /**
     * Queued, delayed and failed jobs may still be in an older format.
     *
     * @param  array<string, mixed>  $values
     */
    public function __unserialize(array $values): void
    {{
        if (array_key_exists('id', $values)) {{
            $values["\\0*\\0id"] = $values['id'];
        }}

        $this->restoreProperties($values);
    }}

    public function handle()
    {{
        record($this->id, $this->title);
        record($this->sheets);
    }}
}}
"""
STYLES = {
    "plain": str.encode,
    "tabs": lambda text: text.replace("    ", "\t").encode(),
    "two spaces": lambda text: text.replace("    ", "  ").encode(),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "byte order mark": lambda text: text.encode("utf-8-sig"),
    "Latin-1": lambda text: text.encode("latin-1"),
    "no last line end": lambda text: text.rstrip().encode(),
}


@pytest.mark.parametrize("style", STYLES)
def test_the_edit_and_its_patch_keep_the_style(repo, style):
    saved = STYLES[style]
    repo.commit({"composer.json": COMPOSER, REPORT: saved(BEFORE)})
    repo.write({REPORT: saved(AFTER)})
    assert repo.run("sh", "-c", "queuesafe fix --diff --accept Report > ../fix.patch").returncode == 1
    assert (repo.path / REPORT).read_bytes() == saved(AFTER)

    assert repo.queuesafe("fix", "--accept", "Report").returncode == 0
    assert (repo.path / REPORT).read_bytes() == saved(FIXED)

    repo.write({REPORT: saved(AFTER)})
    repo.git("apply", "../fix.patch")
    assert (repo.path / REPORT).read_bytes() == saved(FIXED)
