<?php

namespace Lorisleiva\Actions\Concerns {
    /**
     * @queued
     * @action asJob handle
     */
    trait AsJob {}

    /** @action asJob handle */
    trait AsAction {}

    trait AsObject {}
    trait AsController {}
    trait AsListener {}
    trait AsCommand {}
    trait AsFake {}
}

namespace Lorisleiva\Actions {
    class Action { use Concerns\AsAction; }
}
