<?php

namespace Illuminate\Auth\Notifications {
    /** @complete */
    class ResetPassword extends \Illuminate\Notifications\Notification
    {
        public $token;
        public function __construct($token) { $this->token = $token; }
        public function via($notifiable) { return ['mail']; }
        public function toMail($notifiable) {}
    }
    class VerifyEmail extends \Illuminate\Notifications\Notification
    {
        public function via($notifiable) { return ['mail']; }
        public function toMail($notifiable) {}
    }
}

namespace Illuminate\Auth\Events {
    use Illuminate\Queue\SerializesModels;

    class Registered { use SerializesModels; public function __construct(public $user) {} }
    class Verified { use SerializesModels; public function __construct(public $user) {} }
    class PasswordReset { use SerializesModels; public function __construct(public $user) {} }
    class PasswordResetLinkSent { use SerializesModels; public function __construct(public $user) {} }
    class Login { use SerializesModels; public function __construct(public $guard, public $user, public $remember) {} }
    class Authenticated { use SerializesModels; public function __construct(public $guard, public $user) {} }
    class Validated { use SerializesModels; public function __construct(public $guard, public $user) {} }
    class Logout { use SerializesModels; public function __construct(public $guard, public $user) {} }
    class CurrentDeviceLogout { use SerializesModels; public function __construct(public $guard, public $user) {} }
    class OtherDeviceLogout { use SerializesModels; public function __construct(public $guard, public $user) {} }
    class Failed { public function __construct(public $guard, public $user, public $credentials) {} }
}
