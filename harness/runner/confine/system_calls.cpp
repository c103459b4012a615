// A seccomp filter. A refused call fails with an error number; it does not end the process.

#include <fcntl.h>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <linux/sockios.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstddef>
#include <cstdint>
#include <initializer_list>

#include "runner/confine/confine.hpp"

namespace kata::sandbox {
namespace {

#if defined(__x86_64__)
constexpr std::uint32_t architecture = AUDIT_ARCH_X86_64;
#elif defined(__aarch64__)
constexpr std::uint32_t architecture = AUDIT_ARCH_AARCH64;
#else
#error "the sandbox knows the system calls of x86-64 and AArch64 alone"
#endif

/// Calls from Linux 5.1 on (io_uring, pidfd, clone3, openat2 ...) have this number or a higher one.
/// The C library falls back on the older calls, whose arguments a filter can read.
constexpr std::uint32_t first_recent_call = 424;

using Calls = std::initializer_list<std::uint32_t>;

/// Holds when the low word of an argument, under the mask, has the value.
struct Argument {
  std::uint32_t index, value, mask = UINT32_MAX;
};

/// The first rule that matches a call decides it. With none, it is allowed.
class Filter {
 public:
  Filter() {
    load(offsetof(seccomp_data, arch));
    jump(BPF_JEQ, architecture, 1, 0);
    give(SECCOMP_RET_KILL_PROCESS);
    load(offsetof(seccomp_data, nr));
    jump(BPF_JGE, first_recent_call, 0, 1);
    give(SECCOMP_RET_ERRNO | ENOSYS);
  }

  void refuse(Calls calls, std::uint32_t error = EPERM) {
    for (const std::uint32_t call : calls) {
      load(offsetof(seccomp_data, nr));
      jump(BPF_JEQ, call, 0, 1);
      give(SECCOMP_RET_ERRNO | error);
    }
  }

  void refuse_if(Calls calls, Argument argument) {
    decide_if(calls, argument, SECCOMP_RET_ERRNO | EPERM);
  }

  void refuse_unless(Calls calls, Argument argument) {
    decide_if(calls, argument, SECCOMP_RET_ALLOW);
    refuse(calls);
  }

  void install() {
    give(SECCOMP_RET_ALLOW);
    const sock_fprog program{static_cast<unsigned short>(code_.size()), code_.data()};
    checked(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program), "seccomp");
  }

 private:
  void decide_if(Calls calls, Argument argument, std::uint32_t verdict) {
    for (const std::uint32_t call : calls) {
      load(offsetof(seccomp_data, nr));
      jump(BPF_JEQ, call, 0, 4);
      load(offsetof(seccomp_data, args) + argument.index * sizeof(std::uint64_t));
      code_.push_back({BPF_ALU | BPF_AND | BPF_K, 0, 0, argument.mask});
      jump(BPF_JEQ, argument.value, 0, 1);
      give(verdict);
    }
  }

  void load(std::uint32_t offset) { code_.push_back({BPF_LD | BPF_W | BPF_ABS, 0, 0, offset}); }
  void give(std::uint32_t verdict) { code_.push_back({BPF_RET | BPF_K, 0, 0, verdict}); }
  void jump(std::uint16_t test, std::uint32_t value, std::uint8_t if_so, std::uint8_t if_not) {
    code_.push_back({static_cast<std::uint16_t>(BPF_JMP | test), if_so, if_not, value});
  }

  std::vector<sock_filter> code_;
};

/// The CUDA driver must open a local socket, and looks for an MPS daemon that need not be there.
void cut_off_network(Filter& filter) {
  filter.refuse_unless({SYS_socket}, {.index = 0, .value = AF_UNIX});
  filter.refuse({SYS_connect}, ENOENT);
  filter.refuse({SYS_accept, SYS_accept4, SYS_sendto, SYS_sendmsg, SYS_sendmmsg});
}

void cut_off_other_processes(Filter& filter, Subject subject) {
  const Argument own_process{.index = 0, .value = static_cast<std::uint32_t>(getpid())};
  if (subject != Subject::judge) {
    filter.refuse_unless({SYS_kill, SYS_tgkill, SYS_rt_sigqueueinfo, SYS_rt_tgsigqueueinfo},
                         own_process);
  }
  filter.refuse_unless({SYS_prlimit64}, {.index = 0, .value = 0});
  // A descriptor's owner is sent a signal when it becomes ready.
  for (const std::uint32_t request : {F_SETOWN, F_SETOWN_EX})
    filter.refuse_if({SYS_fcntl}, {.index = 1, .value = request});
  for (const std::uint32_t request : {FIOSETOWN, SIOCSPGRP})
    filter.refuse_if({SYS_ioctl}, {.index = 1, .value = request});
  filter.refuse({SYS_tkill, SYS_ptrace, SYS_process_vm_readv, SYS_process_vm_writev,
                 SYS_setpriority, SYS_ioprio_set, SYS_perf_event_open, SYS_bpf, SYS_userfaultfd});
  // What outlives a process, or is shared by all of a user's.
  filter.refuse({SYS_shmget, SYS_shmat, SYS_shmctl, SYS_msgget, SYS_msgsnd, SYS_msgrcv, SYS_msgctl,
                 SYS_semget, SYS_semop, SYS_semtimedop, SYS_semctl, SYS_mq_open, SYS_mq_unlink,
                 SYS_keyctl, SYS_add_key, SYS_request_key});
  // The grader measures, and ends, a process group.
  filter.refuse({SYS_setsid, SYS_setpgid, SYS_unshare, SYS_setns});
}

/// Landlock does not govern a file's attributes, nor, before Linux 6.2, its length.
void protect_files(Filter& filter) {
  filter.refuse({SYS_fchown, SYS_fchownat, SYS_utimensat, SYS_truncate, SYS_setxattr, SYS_lsetxattr,
                 SYS_fsetxattr, SYS_removexattr, SYS_lremovexattr, SYS_fremovexattr});
  filter.refuse_if({SYS_openat}, {.index = 2, .value = O_TRUNC, .mask = O_TRUNC | O_ACCMODE});
#ifdef __x86_64__
  filter.refuse({SYS_chown, SYS_lchown, SYS_utime, SYS_utimes, SYS_futimesat});
  filter.refuse_if({SYS_open}, {.index = 1, .value = O_TRUNC, .mask = O_TRUNC | O_ACCMODE});
#endif
}

/// The linker needs chmod, and nvcc starts processes.
void keep_to_one_process_and_plain_files(Filter& filter) {
  filter.refuse_unless({SYS_clone}, {.index = 0, .value = CLONE_THREAD, .mask = CLONE_THREAD});
  filter.refuse({SYS_fchmod, SYS_fchmodat, SYS_mkdirat, SYS_mknodat, SYS_linkat, SYS_symlinkat});
  filter.refuse({SYS_fallocate}, EOPNOTSUPP);
#ifdef __x86_64__
  filter.refuse({SYS_fork, SYS_vfork, SYS_chmod, SYS_mkdir, SYS_mknod, SYS_link, SYS_symlink});
#endif
}

/// An answer could slow a baseline by using the card or by moving the judge, and a timer could wake
/// it outside its turn.
void keep_from_the_clock(Filter& filter) {
  filter.refuse({SYS_ioctl}, ENOTTY);
  filter.refuse_unless({SYS_sched_setaffinity, SYS_sched_setscheduler, SYS_sched_setparam,
                        SYS_sched_setattr, SYS_migrate_pages, SYS_move_pages},
                       {.index = 0, .value = 0});
  filter.refuse({SYS_timer_create});
}

}  // namespace

void restrict_system_calls(Subject subject) {
  Filter filter;
  cut_off_network(filter);
  cut_off_other_processes(filter, subject);
  protect_files(filter);
  if (subject == Subject::answer) {
    keep_to_one_process_and_plain_files(filter);
    keep_from_the_clock(filter);
  }
  filter.install();
}

}  // namespace kata::sandbox
