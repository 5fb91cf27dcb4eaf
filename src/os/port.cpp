#include "os/port.h"

#include <netinet/in.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/hash.h"

namespace gpu_sharding::os {
namespace {

// Ports 20,000 to 31,999 lie below the range from which Linux, by default, gives ports to outgoing
// connections.
constexpr int kFirstPort = 20'000;
constexpr int kPortCount = 12'000;

template <class Address>
Descriptor bound_socket(int family, const Address& address) {
  Descriptor result(socket(family, SOCK_STREAM | SOCK_CLOEXEC, 0));
  if (bind(result.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0)
    result.close();
  return result;
}

/// Locks the port by binding a socket in the abstract namespace. Such a name is seen by the same
/// processes as the port, and is released when its process dies. The result is closed if another
/// process has the lock.
Descriptor lock_port(int port) {
  sockaddr_un address{};
  address.sun_family = AF_UNIX;
  cat("gpu-sharding-port-", port).copy(&address.sun_path[1], sizeof address.sun_path - 1);
  return bound_socket(AF_UNIX, address);
}

bool is_free(int port) {
  sockaddr_in address{};
  address.sin_family = AF_INET;
  address.sin_port = htons(static_cast<uint16_t>(port));
  return bound_socket(AF_INET, address).is_open();
}

}  // namespace

PortLease::PortLease() {
  // Each process starts its search somewhere else, so that cases which start together seldom
  // compete.
  const auto start = static_cast<int>(scramble(static_cast<uint64_t>(getpid())) % kPortCount);
  for (int tried = 0; tried < kPortCount; ++tried) {
    port_ = kFirstPort + (start + tried) % kPortCount;
    lock_ = lock_port(port_);
    if (lock_.is_open() && is_free(port_)) return;
  }
  throw system_error("cannot find a free port");
}

}  // namespace gpu_sharding::os
