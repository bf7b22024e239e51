/// Values, views, layouts and the op concept. Needs only the standard library.
#pragma once

#include <opslib/core/backend.hpp>
#include <opslib/core/chain.hpp>
#include <opslib/core/op.hpp>
#include <opslib/core/runnable.hpp>
#include <opslib/core/view.hpp>
#include <opslib/core/view_of.hpp>
