// A simulator learns its own pendulum while it runs, and learns again when a load is hung on it.
#include <cmath>
#include <cstdio>
#include <random>

#include <netc/netc.hpp>

namespace {

constexpr const char* source = R"(
  input state[3]  # angle, speed and torque
  hidden = tanh(dense(state, 16))
  output acceleration = dense(hidden, 1)
  train { method = adam; rate = 0.01 }
)";

struct Pendulum {
  float angle = 0, speed = 0, mass = 1;

  // Moves on by one tick, and gives the acceleration.
  float push(float torque) {
    constexpr float tick = 0.05F, friction = 1.5F;
    const float acceleration = (torque - friction * speed) / mass - 3 * std::sin(angle);
    speed += tick * acceleration;
    angle += tick * speed;
    return acceleration;
  }
};

}  // namespace

int main() try {
  auto model = netc::Model::compile(source);
  auto predictor = model.predictor();
  Pendulum pendulum;
  std::mt19937 random(0);
  std::uniform_real_distribution<float> torque(-4, 4);

  constexpr int ticks_per_step = 8, ticks_per_report = 1000, load_comes = 6000, ticks = 12000;
  std::vector<float> states, accelerations;
  double squared_misses = 0;
  std::puts(" ticks  mass  RMS miss");
  for (int tick = 1; tick <= ticks; ++tick) {
    const std::array state = {pendulum.angle, pendulum.speed, torque(random)};
    std::array<float, 1> forecast;
    predictor(state, forecast);
    states.insert(states.end(), state.begin(), state.end());
    accelerations.push_back(pendulum.push(state[2]));
    squared_misses += std::pow(forecast[0] - accelerations.back(), 2);

    if (tick % ticks_per_step == 0) {
      model.step({{"state", states}, {"acceleration", accelerations}});
      predictor.refresh(model);
      states.clear();
      accelerations.clear();
    }
    if (tick % ticks_per_report == 0)
      std::printf("%6d %5.0f %9.3f\n", tick, pendulum.mass,
                  std::sqrt(std::exchange(squared_misses, 0) / ticks_per_report));
    if (tick == load_comes) pendulum.mass = 3;
  }
  model.save("pendulum.safetensors");
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
