"""An outline leaves parts of a file out, and must still answer as the whole file does."""

import pytest

from queuesafe.php.model.declarations import read_classes
from queuesafe.php.model.source import Source

FILE = f"""<?php

/* A licence. */
declare(strict_types=1);

namespace App;

use App\\Jobs\\Report;
use App\\Models\\Order;
use App\\Models\\User as Owner;
use function App\\record;
use App\\Mail\\{{Welcome, Goodbye}};

class Reports
{{
    #[Inject('a')]
    public Order $order;

    #[Get(
        path: '/reports/{{id}}',
        summary: '{"long " * 80}',
        schema: new Schema(Owner::class),
    )]
    #[Tag('reports')]
    public function show(Order $order)
    {{
        {"record($order);" * 10}
        Report::dispatch($order);
    }}
}}
"""


@pytest.fixture(params=["\n", "\r\n"], ids=["LF", "CRLF"])
def sources(request):
    content = FILE.replace("\n", request.param).encode()
    return Source("a.php", content, lazy=True), Source("a.php", content)


def test_an_outline_is_smaller_and_has_the_same_names(sources):
    outline, whole = sources

    assert outline.root.descendant_count < whole.root.descendant_count * 0.6
    assert outline.scopes == whole.scopes
    assert [*read_classes(outline)[0].properties] == ["order"]


@pytest.mark.parametrize("word", ["Schema", "Tag", "dispatch"])
def test_what_an_outline_left_out_is_parsed_when_asked_for(sources, word):
    from_outline, from_whole = (
        [(n.parent.type, n.start_point) for n in s.nodes_named(word)] for s in sources
    )

    assert from_outline == from_whole != []
