<?php

// Prints each job in a folder whose handle() can read its unset $mode, on any path.

final class Path
{
    const LONGEST = 12;

    public static array $choices = [];
    public static int $at = 0;
}

function coin(): bool
{
    return Path::$at < Path::LONGEST && (Path::$choices[Path::$at++] ??= false);
}

function pick(): int { return coin() ? 0 : (coin() ? 1 : 2); }
function items(): array { return array_fill(0, pick(), 1); }
function work(...$given): void {}
function mayThrow(): void { coin() && throw new RuntimeException(); }
function maybe(Closure $callback): void { coin() && $callback(); }

if (! function_exists('when')) {
    function when($condition, $then, $else) { return $condition ? $then() : $else(); }
}

function failsOnSomePath(string $job): bool
{
    for (Path::$choices = []; ; Path::$choices[] = true) {
        Path::$at = 0;
        try {
            (new ReflectionClass($job))->newInstanceWithoutConstructor()->handle();
        } catch (Error $error) {
            return str_contains($error->getMessage(), 'before initialization') || throw $error;
        } catch (RuntimeException) {
        }
        do {
            $last = array_pop(Path::$choices);
        } while ($last);
        if ($last === null) {
            return false;
        }
    }
}

foreach (glob('app/*.php') as $file) {
    require $file;
    echo failsOnSomePath($job = basename($file, '.php')) ? "$job\n" : '';
}
