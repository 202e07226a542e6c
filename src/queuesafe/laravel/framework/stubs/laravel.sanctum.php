<?php

namespace Laravel\Sanctum {
    /** @methods tokens tokenCan createToken generateTokenString currentAccessToken withAccessToken */
    trait HasApiTokens {}
    /** @methods tokenable can cant */
    class PersonalAccessToken extends \Illuminate\Database\Eloquent\Model {}
}
