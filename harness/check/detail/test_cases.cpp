#include "check/detail/test_cases.hpp"

#include <string_view>

#define DOCTEST_CONFIG_IMPLEMENT
#define DOCTEST_CONFIG_NO_POSIX_SIGNALS  // The simulator has its own handler, which names the line.
#include <doctest/doctest.h>

namespace kata::detail {
namespace {

// doctest constructs its reporters itself, so they can only answer through globals.
std::vector<PlannedCase> listed;
std::string trouble;

/// Prints nothing: stdout belongs to the student.
struct Listener : doctest::IReporter {
  explicit Listener(const doctest::ContextOptions&) {}

  void report_query(const doctest::QueryData& query) override {
    for (unsigned i = 0; i < query.num_data; ++i) {
      const doctest::TestCaseData& test = *query.data[i];
      listed.push_back({.name = test.m_name,
                        .part = test.m_test_suite,
                        .stage = test.m_description ? test.m_description : "",
                        .number = static_cast<int>(i) + 1,
                        .hidden = std::string_view(test.m_file.c_str()).ends_with("/hidden.cpp")});
    }
  }
  void test_case_exception(const doctest::TestCaseException& exception) override {
    trouble = exception.error_string.c_str();
  }
  void log_assert(const doctest::AssertData& assertion) override {
    if (assertion.m_failed) trouble = std::string("failed to assert ") + assertion.m_expr;
  }

  void test_run_start() override {}
  void test_run_end(const doctest::TestRunStats&) override {}
  void test_case_start(const doctest::TestCaseData&) override {}
  void test_case_reenter(const doctest::TestCaseData&) override {}
  void test_case_end(const doctest::CurrentTestCaseStats&) override {}
  void test_case_skipped(const doctest::TestCaseData&) override {}
  void subcase_start(const doctest::SubcaseSignature&) override {}
  void subcase_end() override {}
  void log_message(const doctest::MessageData&) override {}
};

REGISTER_REPORTER("kata", 0, Listener);

}  // namespace

std::vector<PlannedCase> list_test_cases() {
  listed.clear();
  const char* const arguments[] = {"check", "--reporters=kata", "--list-test-cases"};
  doctest::Context(std::size(arguments), arguments).run();
  return listed;
}

std::string run_test_case(const PlannedCase& test) {
  trouble.clear();
  doctest::Context context;
  context.setOption("reporters", "kata");
  context.setOption("first", test.number);
  context.setOption("last", test.number);
  context.run();
  return trouble;
}

}  // namespace kata::detail
