// The calls of a backend for host views, which run on the OpenCL device through copies of them.
#pragma once

#include <opslib/any.hpp>
#include <opslib/opencl.hpp>

#include "opencl/find_device.hpp"

namespace opslib::test {

class staged {
public:
    template <class Op, class In, class Out>
    friend status run(const staged& self, const Op& operation, view<In> src, view<Out> dst) {
        return self.fetch(std::vector{dst}, [&](const auto& to) {
            return opslib::run(self.backend_, operation, self.sent(src), to[0]);
        });
    }

    // Takes a source, and its scales if the op has any.
    template <class... Src>
    friend status run(const staged& self, const any_op& operation, const std::tuple<Src...>& src,
                      const any_view& dst) {
        const auto send = [&](const auto&... each) { return std::tuple(self.sent(each)...); };
        return self.fetch(std::vector{dst}, [&](const auto& to) {
            return opslib::run(self.backend_, operation, std::apply(send, src), to[0]);
        });
    }

    template <class T, class Index>
    friend status gather(const staged& self, view<T> src, view<Index> indices, view<T> dst,
                         index_t axis) {
        return self.fetch(std::vector{dst}, [&](const auto& to) {
            return opslib::gather(self.backend_, self.sent(src), self.sent(indices), to[0], axis);
        });
    }

    template <class T, class Index>
    friend status gather_elements(const staged& self, view<T> src, view<Index> indices, view<T> dst,
                                  index_t axis) {
        return self.fetch(std::vector{dst}, [&](const auto& to) {
            return opslib::gather_elements(self.backend_, self.sent(src), self.sent(indices), to[0],
                                           axis);
        });
    }

    template <class T, class Index>
    friend status gather_nd(const staged& self, view<T> src, view<Index> indices, view<T> dst,
                            index_t batch_axes) {
        return self.fetch(std::vector{dst}, [&](const auto& to) {
            return opslib::gather_nd(self.backend_, self.sent(src), self.sent(indices), to[0],
                                     batch_axes);
        });
    }

    template <class T, class Index>
    friend status scatter(const staged& self, view<T> updates, view<Index> indices, view<T> dst,
                          index_t axis) {
        return self.fetch(std::vector{dst}, [&](const auto& to) {
            return opslib::scatter(self.backend_, self.sent(updates), self.sent(indices), to[0],
                                   axis);
        });
    }

    template <class T, class Index>
    friend status scatter_elements(const staged& self, view<T> updates, view<Index> indices,
                                   view<T> dst, index_t axis) {
        return self.fetch(std::vector{dst}, [&](const auto& to) {
            return opslib::scatter_elements(self.backend_, self.sent(updates), self.sent(indices),
                                            to[0], axis);
        });
    }

    template <class T, class Index>
    friend status scatter_nd(const staged& self, view<T> updates, view<Index> indices,
                             view<T> dst) {
        return self.fetch(std::vector{dst}, [&](const auto& to) {
            return opslib::scatter_nd(self.backend_, self.sent(updates), self.sent(indices), to[0]);
        });
    }

    template <class T>
    friend status concat(const staged& self, std::initializer_list<view<T>> sources, view<T> dst,
                         index_t axis) {
        return self.fetch(std::vector{dst}, [&](const auto& to) {
            return opslib::concat(self.backend_, self.sent(std::vector(sources)), to[0], axis);
        });
    }

    template <class T>
    friend status split(const staged& self, view<T> src, const std::vector<view<T>>& parts,
                        index_t axis) {
        return self.fetch(parts, [&](const auto& to) {
            return opslib::split(self.backend_, self.sent(src), to, axis);
        });
    }

private:
    static boost::compute::command_queue shared_queue() {
        const char* const wanted = std::getenv("OPSLIB_OPENCL_DEVICE");
        static const boost::compute::device device = find_device(wanted ? wanted : "").value();
        static const auto& queue = *new boost::compute::command_queue(new_queue(device));
        return queue;
    }

    boost::compute::buffer copy_of(const void* data, std::size_t bytes) const {
        return {backend_.queue().get_context(), bytes, CL_MEM_COPY_HOST_PTR,
                const_cast<void*>(data)};
    }

    template <class T>
    device_view<T> sent(view<T> tensor) const {
        const std::size_t bytes = detail::as_size(tensor.shape().count()) * sizeof(T);
        if (bytes == 0) return {nullptr, tensor.shape()};
        return {copy_of(tensor.data(), bytes), tensor.shape()};
    }

    template <class Void>
    any_device_view sent(const basic_any_view<Void>& tensor) const {
        const std::size_t bytes = detail::as_size(tensor.storage_size()) * tensor.element_size();
        return {copy_of(tensor.data(), bytes), tensor.type(), tensor.shape(), tensor.layout()};
    }

    template <class View>
    auto sent(const std::vector<View>& tensors) const {
        std::vector<decltype(sent(tensors[0]))> copies;
        for (const View& tensor : tensors) copies.push_back(sent(tensor));
        return copies;
    }

    // Calls `write` with copies of the destinations, and reads them back.
    template <class View, class Write>
    status fetch(const std::vector<View>& destinations, const Write& write) const {
        const auto copies = sent(destinations);
        const status outcome = write(copies);
        for (std::size_t i = 0; i < copies.size(); ++i)
            if (const boost::compute::buffer memory = copies[i].data().buffer; memory.get())
                backend_.queue().enqueue_read_buffer(memory, 0, memory.size(),
                                                     destinations[i].data());
        return outcome;
    }

    opencl backend_{shared_queue()};
};

}  // namespace opslib::test
