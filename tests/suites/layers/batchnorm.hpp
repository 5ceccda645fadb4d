// Batch normalisation as a problem. No suite has it: users reach it through graphs.
#pragma once

#include <bench/model/layers.hpp>

#include "suites/layers/problems.hpp"

namespace layers_suite {

enum class pass { inference, training, backward };

/// Of [batch, channels, height, width], with fp32 parameters. Training keeps running statistics.
inline dnn::problem batchnorm_problem(const dnn::extents& dims, bench::dtype type, bool channels_last, pass which) {
  using bench::dtype;
  using dnn::tensor;
  dnn::problem out;
  const auto image = [&](bench::role role) {
    if (!channels_last) return out.add(role, type, dims);
    return out.add(role, type, {dims[0], dims[2], dims[3], dims[1]}).transposed(2, 3).transposed(1, 2);
  };
  const auto given = [&] { return out.input(dtype::fp32, {1, dims[1], 1, 1}, bench::init::uniform(0.5, 1.5)); };
  const auto written = [&] { return out.output(dtype::fp32, {1, dims[1], 1, 1}); };
  const tensor x = image(bench::role::input);
  const tensor y = image(bench::role::output);
  out.work = bench::elementwise_work(static_cast<double>(x.count()), which == pass::inference ? 4 : 8,
                                     which == pass::backward ? 3 : 2, type);
  if (which == pass::backward) {
    // The statistics are those of x, since the pytorch engine computes its own.
    dnn::normalisation f{dnn::norm::batch, {0, 2, 3}, x, image(bench::role::scratch), given()};
    for (tensor* t : {&f.saved_mean, &f.saved_r}) *t = given();
    out.preparations = {f};
    out.operations = {dnn::normalisation_backward{dnn::norm::batch, f.axes, x, image(bench::role::input), f.scale, y,
                                                  written(), written(), f.saved_mean, f.saved_r}};
    return out;
  }
  dnn::normalisation f{dnn::norm::batch, {0, 2, 3}, x, y, given(), given()};
  if (which == pass::inference) {
    for (tensor* t : {&f.given_mean, &f.given_variance}) *t = given();
  } else {
    for (tensor* t : {&f.running_mean, &f.running_variance}) *t = given();
    for (tensor* t : {&f.saved_mean, &f.saved_r, &f.next_mean, &f.next_variance}) *t = written();
  }
  out.operations = {f};
  return out;
}

}  // namespace layers_suite
