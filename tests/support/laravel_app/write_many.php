<?php

// Prints the payload that Laravel makes of each job expression in a JSON file; null where that throws.

$queue = new class extends Illuminate\Queue\NullQueue
{
    public function payloadOf(object $job): string
    {
        return $this->createPayload($job, 'default');
    }
};
$queue->setContainer(app());

print_json(array_map(function (string $expression) use ($queue) {
    try {
        return $queue->payloadOf(eval("return $expression;"));
    } catch (Throwable) {
        return null;
    }
}, json_decode(file_get_contents($argv[2]))));
