<?php

namespace Carbon {
    interface CarbonInterface extends \DateTimeInterface, \JsonSerializable, \Stringable {}
    class Carbon extends \DateTime implements CarbonInterface {}
    class CarbonImmutable extends \DateTimeImmutable implements CarbonInterface {}
}
