// Forcing a row of the library's table of tunings.
#pragma once

#include <opslib/cpu/tuning.hpp>

#include "support/command_line.hpp"
#include "support/text.hpp"

namespace bench {

inline option tuning_option() {
    std::string names;
    for (const auto& row : opslib::detail::tunings) names.append(" ").append(row.name);
    return {"--tuning", "NAME", "in place of this processor's, one of" + names,
            [names](const std::string& value) {
                const auto* row =
                    std::ranges::find(opslib::detail::tunings, lower_case(trimmed(value)),
                                      &opslib::detail::tuning::name);
                if (row == std::end(opslib::detail::tunings))
                    throw std::runtime_error("--tuning: " + in_quotes(value) + " is not one of" +
                                             names);
                opslib::detail::forced_tuning = row;
            }};
}

}  // namespace bench
