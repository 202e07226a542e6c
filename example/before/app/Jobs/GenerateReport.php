<?php

namespace App\Jobs;

use App\Models\Report;
use Illuminate\Contracts\Queue\ShouldQueue;
use Illuminate\Foundation\Queue\Queueable;

class GenerateReport implements ShouldQueue
{
    use Queueable;

    public function __construct(
        public int $reportId,
    ) {}

    public function handle(): void
    {
        Report::findOrFail($this->reportId)->export('csv');
    }
}
