<?php

namespace Illuminate\Foundation\Auth {
    /**
     * @methods can canAny cant cannot getAuthIdentifier getAuthIdentifierName getAuthPassword getRememberToken
     * setRememberToken getEmailForPasswordReset sendPasswordResetNotification hasVerifiedEmail
     * markEmailAsVerified sendEmailVerificationNotification getEmailForVerification
     */
    class User extends \Illuminate\Database\Eloquent\Model implements \Illuminate\Contracts\Auth\Authenticatable,
        \Illuminate\Contracts\Auth\Access\Authorizable, \Illuminate\Contracts\Auth\CanResetPassword {}
}

namespace Illuminate\Foundation\Console {
    class QueuedCommand implements \Illuminate\Contracts\Queue\ShouldQueue
    {
        use \Illuminate\Foundation\Bus\Dispatchable, \Illuminate\Bus\Queueable;
        public function __construct(protected $data) {}
        public function handle() {}
    }
}
