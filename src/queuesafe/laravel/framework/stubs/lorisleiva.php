<?php

namespace Lorisleiva\Actions\Concerns {
    /**
     * @queued
     * @action asJob handle
     * @hooks getJobMiddleware getJobUniqueId jobFailed
     */
    trait AsJob {}

    /**
     * @action asJob handle
     * @hooks getJobMiddleware getJobUniqueId jobFailed
     */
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
