<?php

/** What the code under test calls to show the values that it sees. */
function record(mixed ...$values): void
{
    $GLOBALS['recorded'][] = as_data($values);
}

/** The arguments of each call to record() since the last call to this. */
function take_recorded(): array
{
    $recorded = $GLOBALS['recorded'] ?? [];
    $GLOBALS['recorded'] = [];

    return $recorded;
}

function as_data(mixed $value): mixed
{
    return match (true) {
        is_array($value) => array_map(as_data(...), $value),
        $value instanceof UnitEnum => ['enum' => $value::class, 'case' => $value->name],
        is_object($value) => ['class' => $value::class, 'state' => as_data((array) $value)],
        default => $value,
    };
}

function describe_error(Throwable $error): string
{
    return $error::class.': '.$error->getMessage();
}

function print_json(mixed $value): void
{
    echo json_encode($value, JSON_PRESERVE_ZERO_FRACTION | JSON_INVALID_UTF8_SUBSTITUTE | JSON_THROW_ON_ERROR);
}
