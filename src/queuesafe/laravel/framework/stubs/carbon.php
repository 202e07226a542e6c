<?php

namespace Carbon {
    interface CarbonInterface extends \DateTimeInterface, \JsonSerializable, \Stringable
    {
        const SECONDS_PER_MINUTE = 60, MINUTES_PER_HOUR = 60, HOURS_PER_DAY = 24, DAYS_PER_WEEK = 7;
    }
    class Carbon extends \DateTime implements CarbonInterface {}
    class CarbonInterval extends \DateInterval {}
    class CarbonPeriod implements \Iterator, \Countable {}
    class CarbonImmutable extends \DateTimeImmutable implements CarbonInterface {}
}
