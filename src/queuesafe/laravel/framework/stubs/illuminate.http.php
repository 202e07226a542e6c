<?php

namespace Illuminate\Http {
    class Response extends \Symfony\Component\HttpFoundation\Response {}
}
