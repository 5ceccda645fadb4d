// Memory that is not the device's own, and copies to and from it.
#pragma once

#include <bench/measure/device.hpp>

namespace bench {

enum class memory_kind {
  pageable,  ///< ordinary host memory
  pinned,    ///< host memory that the copy engines reach directly
  managed,   ///< memory that moves to whichever processor touches it
  peer,      ///< another GPU's
};

/// What a GPU offers beside `device`. Work is queued on the device's stream, and nothing here waits for it.
class transfers {
 public:
  struct ends {
    void* to;
    const void* from;
  };

  /// Skips the case on any other device.
  static transfers& of(device& d) {
    auto* found = dynamic_cast<transfers*>(&d);
    if (found == nullptr)
      throw skip{detail::text("transfers need a GPU, and this device is the %s", d.info().backend.c_str())};
    return *found;
  }

  /// Throws with `status::oom` if there is no room, and skips the case if the device has no such memory.
  virtual void* allocate_as(memory_kind kind, std::size_t bytes, int peer) = 0;
  virtual void release_as(memory_kind kind, void* memory) noexcept = 0;
  /// Lets the two devices reach each other's memory. False if they cannot, and copies then pass through the host.
  virtual bool connect(int peer) = 0;

  /// Between any two kinds of memory.
  virtual void move(const ends& copy, std::size_t bytes) = 0;
  /// Two copies that may overlap in time. The stream goes on when both are done.
  virtual void move_both(const ends& first, const ends& second, std::size_t bytes) = 0;
  /// Moves managed memory to the device, or else to the host, ahead of its use.
  virtual void migrate(const void* managed, std::size_t bytes, bool to_device) = 0;

 protected:
  ~transfers() = default;
};

/// Memory of one of those kinds. The harness neither fills nor audits it.
class foreign_memory : detail::pinned {
 public:
  foreign_memory(device& d, memory_kind kind, std::size_t bytes, int peer = 0)
      : owner_{transfers::of(d)}, kind_{kind}, data_{owner_.allocate_as(kind, bytes, peer)} {}
  ~foreign_memory() { owner_.release_as(kind_, data_); }

  template <class T = void>
  [[nodiscard]] T* data() const {
    return static_cast<T*>(data_);
  }

 private:
  transfers& owner_;
  memory_kind kind_;
  void* data_;
};

}  // namespace bench
