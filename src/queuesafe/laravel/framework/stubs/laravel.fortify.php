<?php

namespace Laravel\Fortify {
    /** @methods hasEnabledTwoFactorAuthentication recoveryCodes replaceRecoveryCode twoFactorQrCodeSvg twoFactorQrCodeUrl */
    trait TwoFactorAuthenticatable {}
}
