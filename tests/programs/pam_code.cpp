// A PAM module that asks for a one-time code, as a second factor does. The code is 123456.
#include <cstdlib>
#include <string>

#include <security/pam_ext.h>
#include <security/pam_modules.h>

// NOLINTBEGIN(readability-identifier-naming): PAM looks for these names.
int pam_sm_authenticate(pam_handle_t* pam, int /*flags*/, int /*argc*/, const char** /*argv*/) {
  pam_info(pam, "Look at your phone.");
  char* typed = nullptr;
  pam_prompt(pam, PAM_PROMPT_ECHO_ON, &typed, "Code: ");
  const bool right = typed != nullptr && std::string(typed) == "123456";
  std::free(typed);
  return right ? PAM_SUCCESS : PAM_AUTH_ERR;
}

int pam_sm_setcred(pam_handle_t* /*pam*/, int /*flags*/, int /*argc*/, const char** /*argv*/) {
  return PAM_SUCCESS;
}
// NOLINTEND(readability-identifier-naming)
