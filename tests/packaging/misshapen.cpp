// Kernels that must not compile. misshapen.sh defines MISSHAPEN, and looks for each message.
#include <bench/measure/run.hpp>

namespace {

struct sound {
  explicit sound(bench::context& /*context*/) {}
  void operator()(bench::stream /*stream*/) {}
};

#ifdef MISSHAPEN
struct bad_work : sound {
  using sound::sound;
  double work() const;  // must say: Kernel::work must be
};
struct bad_check : sound {
  using sound::sound;
  void check();  // must say: Kernel::check must be
  bool check(int);
};
class hidden_reset : public sound {
  using sound::sound;
  void reset();  // must say: Kernel::reset must be
};
struct bad_restore : sound {
  using sound::sound;
  bool restore_every_launch = true;  // must say: Kernel::restore_every_launch must be
};
struct bad_figures : sound {
  using sound::sound;
  bench::record figures();  // must say: Kernel::figures must be
};
struct bad_adjust : sound {
  using sound::sound;
  void adjust(bench::options&);  // must say: Kernel::adjust must be
};
struct bad_launch {
  explicit bad_launch(bench::context&);
  void operator()();  // must say: a Kernel needs `void operator()
};
struct bad_field {
  void* pointer;  // must say: a Params field must be
};
#endif

template <class... Kernels>
std::vector<bench::candidate> all_of() {
  return {bench::make_candidate<Kernels>()...};
}

}  // namespace

int main() {
#ifdef MISSHAPEN
  all_of<bad_work, bad_check, hidden_reset, bad_restore, bad_figures, bad_adjust, bad_launch>();
  bench::to_record(bad_field{});
#endif
  return all_of<sound>().empty() ? 1 : 0;
}
