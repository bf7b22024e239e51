// The plans of recent calls. Planning takes microseconds, which is longer than a small call runs.
#pragma once

#include <string>
#include <unordered_map>

#include "operation.hpp"

namespace binding {

class recent_plans {
public:
    // Calls `make` unless the operation has lately run between arrays that were laid out alike.
    // The plan lasts until the next call.
    template <class Make>
    const opslib::any_plan& find(const operation& op, const array& src, const array& dst,
                                 Make make) {
        key_.assign({static_cast<opslib::index_t>(op.serial)});
        describe(src);
        describe(dst);
        const std::string_view key(reinterpret_cast<const char*>(key_.data()),
                                   key_.size() * sizeof(opslib::index_t));
        if (const auto known = plans_.find(key); known != plans_.end()) return known->second;
        if (plans_.size() == capacity) plans_.clear();
        return plans_.emplace(key, make()).first->second;
    }

private:
    static constexpr std::size_t capacity = 64;

    struct key_hash : std::hash<std::string_view> {
        using is_transparent = void;
    };

    void describe(const array& side) {
        key_.insert(key_.end(), {static_cast<opslib::index_t>(side.stored.type),
                                 side.stored.swapped + 2 * side.conjugated, side.element_size,
                                 static_cast<opslib::index_t>(side.shape.rank())});
        key_.insert(key_.end(), side.shape.begin(), side.shape.end());
        key_.insert(key_.end(), side.byte_strides.begin(), side.byte_strides.end());
    }

    std::vector<opslib::index_t> key_;
    std::unordered_map<std::string, opslib::any_plan, key_hash, std::equal_to<>> plans_;
};

}  // namespace binding
