<?php

namespace Lorisleiva\Actions\Concerns {
    /**
     * @queued
     * @action asJob handle
     */
    trait AsJob {}

    /** @action asJob handle */
    trait AsAction {}
}

namespace Lorisleiva\Actions {
    class Action { use Concerns\AsAction; }
}
