#include "server/board/agent/agent_builds.hpp"

#include "server/agent/protocol/content_hash.hpp"

#ifdef __APPLE__
#define CUDAP_BEGIN_CONSTANTS ".pushsection __TEXT,__const\n"
#define CUDAP_END_CONSTANTS ".popsection\n"
#elif defined(_WIN32)
#define CUDAP_BEGIN_CONSTANTS ".section .rdata,\"dr\"\n"
#define CUDAP_END_CONSTANTS ".text\n"
#else
#define CUDAP_BEGIN_CONSTANTS ".pushsection .rodata\n"
#define CUDAP_END_CONSTANTS ".popsection\n"
#endif

// cmake/Agent.cmake names the two files. One that could not be built is empty.
asm(CUDAP_BEGIN_CONSTANTS "cudapAgentX86: .incbin \"" CUDAP_AGENT_FOLDER
                          "/cudap-agent-x86_64\"\n"
                          "cudapAgentArm: .incbin \"" CUDAP_AGENT_FOLDER
                          "/cudap-agent-aarch64\"\n"
                          "cudapAgentEnd: .byte 0\n" CUDAP_END_CONSTANTS);
// Without these labels, the names would get an underscore in front on macOS.
extern "C" const char cudapAgentX86[] asm("cudapAgentX86");
extern "C" const char cudapAgentArm[] asm("cudapAgentArm");
extern "C" const char cudapAgentEnd[] asm("cudapAgentEnd");

namespace cudap::board {

std::string_view agentBuildFor(std::string_view cpu) {
  if (cpu == "x86_64") return {cudapAgentX86, cudapAgentArm};
  if (cpu == "aarch64") return {cudapAgentArm, cudapAgentEnd};
  return {};
}

const std::string& agentVersion() {
  static const std::string version =
      agent::ContentHash().add({cudapAgentX86, cudapAgentEnd}).hex().substr(0, 16);
  return version;
}

}  // namespace cudap::board
