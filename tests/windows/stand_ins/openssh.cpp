// Wine has no OpenSSH, so this program stands in for ssh.exe, ssh-keygen.exe and ssh-agent.exe, by
// the name of its file. openssh.py has Linux's real programs do the work. Wine can start those, but
// gives them no pipes, so the two talk through files. As nc.exe, it serves as a ProxyCommand.
#include <array>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <string>
#include <thread>

#include <winsock2.h>

namespace {

namespace fs = std::filesystem;

std::string readSome(HANDLE handle) {
  std::array<char, 16384> buffer{};
  DWORD count = 0;
  ::ReadFile(handle, buffer.data(), buffer.size(), &count, nullptr);
  return {buffer.data(), count};
}

void writeAll(HANDLE handle, const std::string& bytes) {
  DWORD count = 0;
  ::WriteFile(handle, bytes.data(), bytes.size(), &count, nullptr);
}

/// Returns the status as one byte, and then the output.
std::string askLinux(const std::string& request) {
  const fs::path file = "C:\\windows\\temp\\openssh-" + std::to_string(::GetCurrentProcessId());
  const fs::path reply = file.string() + ".reply";
  std::ofstream(file, std::ios::binary) << request;
  const std::wstring script = LR"(\\?\unix)" + std::wstring(::_wgetenv(L"CUDAP_TEST_OPENSSH"));
  std::wstring line = L"openssh.py " + file.wstring();
  STARTUPINFOW startup{};
  PROCESS_INFORMATION started{};
  if (::CreateProcessW(fs::path(script).make_preferred().c_str(), line.data(), nullptr, nullptr,
                       FALSE, DETACHED_PROCESS, nullptr, nullptr, &startup, &started) == 0)
    return "\377Wine cannot start openssh.py.";
  while (!fs::exists(reply)) ::Sleep(10);
  std::ifstream stream(reply, std::ios::binary);
  std::string answer(std::istreambuf_iterator<char>(stream), {});
  stream.close();
  fs::remove(reply);
  return answer;
}

/// Serves one client at the pipe of Windows' agent.
int serveAsAgent() {
  HANDLE pipe = ::CreateNamedPipeW(LR"(\\.\pipe\openssh-ssh-agent)", PIPE_ACCESS_DUPLEX,
                                   PIPE_TYPE_BYTE, 1, 16384, 16384, 0, nullptr);
  writeAll(::GetStdHandle(STD_OUTPUT_HANDLE), "listening\n");
  ::ConnectNamedPipe(pipe, nullptr);
  for (std::string message = readSome(pipe); !message.empty(); message = readSome(pipe))
    writeAll(pipe, askLinux(std::string("ssh-agent") + '\0' + message).substr(1));
  return 0;
}

int relayToLoopback(int port) {
  WSADATA library{};
  ::WSAStartup(MAKEWORD(2, 2), &library);
  const SOCKET server = ::socket(AF_INET, SOCK_STREAM, 0);
  sockaddr_in address{};
  address.sin_family = AF_INET;
  address.sin_addr.s_addr = ::htonl(INADDR_LOOPBACK);
  address.sin_port = ::htons(port);
  if (::connect(server, reinterpret_cast<sockaddr*>(&address), sizeof address) != 0) {
    writeAll(::GetStdHandle(STD_ERROR_HANDLE), "nc: refused\r\n");
    return 1;
  }
  // The end of input does not end it, so that the test sees whether cudap does.
  std::thread([server] {
    HANDLE input = ::GetStdHandle(STD_INPUT_HANDLE);
    for (std::string bytes = readSome(input); !bytes.empty(); bytes = readSome(input))
      ::send(server, bytes.data(), static_cast<int>(bytes.size()), 0);
  }).detach();
  std::array<char, 16384> buffer{};
  for (int count = 0; (count = ::recv(server, buffer.data(), buffer.size(), 0)) > 0;)
    writeAll(::GetStdHandle(STD_OUTPUT_HANDLE), std::string(buffer.data(), count));
  return 0;
}

}  // namespace

int wmain(int argc, wchar_t** argv) {
  const std::string name = fs::path(argv[0]).stem().string();
  if (name == "ssh-agent") return serveAsAgent();
  if (name == "nc") return relayToLoopback(std::stoi(argv[1]));
  std::string request = name + '\0';
  for (int i = 1; i < argc; ++i) request.append(fs::path(argv[i]).string()).push_back('\0');
  const std::string reply = askLinux(request);
  writeAll(::GetStdHandle(STD_OUTPUT_HANDLE), reply.substr(1));
  return static_cast<unsigned char>(reply.front());
}
