// Part of every object that `kata nvcc` makes, so that the program runs on the simulator whoever
// links it, and with whichever of the toolkit's libraries.
//
// It defines each function of those libraries, as a jump to the simulator's. Started by itself, the
// program starts `kata run` in its place, which starts it again with the simulator's path.
//
// Everything here is inline or in a COMDAT group, so the linker keeps one copy. It uses only the C
// library. `kata nvcc` compiles it, and writes the two files that the assembler includes.

#include <dlfcn.h>
#include <execinfo.h>
#include <sys/auxv.h>
#include <unistd.h>

#include <array>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>

// An entry is a slot, the jump through it, and where that leads while the simulator lacks the name.
asm(R"(
.macro kata_function name
  .section .text.kata_bridge, "axG", %progbits, kata_bridge, comdat
  .weak \name
  .type \name, %function
\name:
)"
#if defined(__x86_64__)
    R"(
  jmp *3f(%rip)
1:lea 2f(%rip), %rdi
  jmp kata_bridge_unsupported
)"
#else
    R"(
  adrp x16, 3f
  ldr x16, [x16, :lo12:3f]
  br x16
1:adrp x0, 2f
  add x0, x0, :lo12:2f
  b kata_bridge_unsupported
)"
#endif
    R"(
  .section .rodata.kata_bridge, "aG", %progbits, kata_bridge, comdat
2:.asciz "\name"
  .section .data.kata_bridge, "awG", %progbits, kata_bridge, comdat
3:.quad 1b, 2b
.endm

.section .data.kata_bridge, "awG", %progbits, kata_bridge, comdat
.balign 8
.weak kata_bridge_entries
.hidden kata_bridge_entries
kata_bridge_entries:
.include "functions.s"
.quad 0, 0
.weak kata_bridge_command
.hidden kata_bridge_command
kata_bridge_command:
.incbin "command"
.byte 0
.section kata_builds, "aR", %progbits
.byte 0
.text
)");

#pragma GCC visibility push(hidden)

namespace kata::bridge {

struct Entry {
  void* target;
  const char* name;
};

extern "C" {
extern Entry kata_bridge_entries[];
/// The words that start `kata run`, each ended by a null byte, and then an empty one.
extern const char kata_bridge_command[];
extern const char __start_kata_builds[], __stop_kata_builds[];  // NOLINT: the linker's names.
}

inline constexpr int longest_command = 16;
inline constexpr int could_not_judge = 2;
inline void* simulator = nullptr;

[[noreturn]] inline void give_up(const char* what, const char* why) {
  std::fprintf(stderr, "error: %s: %s\n", what, why);
  _exit(could_not_judge);
}

template <typename Function>
inline Function* find(const char* name) {
  return reinterpret_cast<Function*>(dlsym(simulator, name));
}

extern "C" [[gnu::used]] inline void kata_bridge_unsupported(const char* name) {
  find<void(const char*)>("kata_sim_unsupported")(name);
}

/// Before main, the outermost frame is the dynamic loader's, or the start of this very file.
inline bool has_main_begun() {
  std::array<void*, 256> frames{};
  Dl_info outermost{}, own{};
  dladdr(frames[backtrace(frames.data(), frames.size()) - 1], &outermost);
  dladdr(&simulator, &own);
  return outermost.dli_fbase != own.dli_fbase &&
         outermost.dli_fbase != reinterpret_cast<void*>(getauxval(AT_BASE));
}

[[noreturn]] inline void start_kata(int count, char** arguments) {
  if (has_main_begun())
    give_up("a library built by kata nvcc was loaded with dlopen", "link it with the program");
  std::array<char, PATH_MAX> executable{};
  if (readlink("/proc/self/exe", executable.data(), executable.size() - 1) < 0)
    give_up("/proc/self/exe", "it cannot be read");
  auto** words = static_cast<const char**>(std::calloc(longest_command + count, sizeof(char*)));
  const char** next = words;
  for (const char* word = kata_bridge_command; *word != 0; word += std::strlen(word) + 1)
    *next++ = word;
  *next++ = executable.data();
  *next++ = "--";
  for (int i = 1; i < count; ++i) *next++ = arguments[i];
  execv(words[0], const_cast<char**>(words));
  give_up(words[0], "the kata that built this program is gone. Build the program again");
}

inline void connect(int count, char** arguments) {
  if (simulator != nullptr) return;
  // A shared library of the program may have come first.
  simulator = dlopen("libkata_sim.so", RTLD_NOW | RTLD_NOLOAD);
  if (simulator == nullptr) {
    const char* path = std::getenv("KATA_SIMULATOR");
    if (path == nullptr) start_kata(count, arguments);
    simulator = dlopen(path, RTLD_NOW);
    if (simulator == nullptr) give_up("the simulator cannot be loaded", dlerror());
    unsetenv("KATA_SIMULATOR");  // A program that this one starts is judged by itself.
  }
  for (Entry* entry = kata_bridge_entries; entry->name != nullptr; ++entry)
    if (void* function = dlsym(simulator, entry->name)) entry->target = function;
  find<void(const char*, const char*)>("kata_sim_add_builds")(__start_kata_builds,
                                                              __stop_kata_builds);
}

/// Before the program's own constructors. The C library passes it the arguments of main.
[[gnu::constructor(101)]] static void begin(int count, char** arguments) {
  connect(count, arguments);
}

}  // namespace kata::bridge

#pragma GCC visibility pop
