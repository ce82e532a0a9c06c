// Jolt's streams on our own bytes. Part of the shim, and included by it alone.
#pragma once

#include <Jolt/Jolt.h>

#include <Jolt/Physics/StateRecorder.h>
#include <cstring>

extern "C" {
#include "base/arena.h"
}

// Either appends to `written`, or reads from `next` up to `end`.
class ByteRecorder final : public JPH::StateRecorder {
  public:
    ByteRecorder(ens_arena *memory, ens_bytes *bytes) : arena(memory), written(bytes) {}
    ByteRecorder(const uint8_t *bytes, size_t size) : next(bytes), end(bytes + size) {}

    void WriteBytes(const void *data, size_t size) override {
        failed = failed || (size && ens_bytes_append(arena, written, data, size) != ENSUE_OK);
    }

    void ReadBytes(void *data, size_t size) override {
        failed = failed || size > size_t(end - next);
        if (failed || !size)
            return;
        std::memcpy(data, next, size);
        next += size;
    }

    bool IsEOF() const override { return failed; }
    bool IsFailed() const override { return failed; }

    // For describing a record once, for both ways.
    template <class... Values> void Pass(Values &...values) {
        if (written)
            (Write(values), ...);
        else
            (Read(values), ...);
    }

  private:
    ens_arena *arena = nullptr;
    ens_bytes *written = nullptr;
    const uint8_t *next = nullptr, *end = nullptr;
    bool failed = false;
};
