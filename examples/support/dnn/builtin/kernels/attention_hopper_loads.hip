// The shared memory of attention_hopper.hip, and the warpgroup that fills it. The config also has `stages`,
// `kept_stages`, and the `box_lines` of its maps.
//
// A tensor is cut into strips of 64 columns, each a pile of boxes. A bulk copy brings whole boxes, so rows past a
// sequence's length come as they are, and must be finite.
namespace dnn {

// Each thread has its own place in the rings: one for each streamed tensor, and one for the kept rows.
template <class C>
struct attention_rings {
  using plan = attention_plan<C>;
  template <int Which>
  static constexpr int width = Which == 0 ? C::d : C::dv;
  static constexpr int groups = C::block_rows / 64;
  static constexpr int strip_bytes = C::tile * hopper::line_bytes, stage_bytes = C::tile * (C::d + C::dv) * 2;
  static constexpr int group_bytes = 64 * (C::d + (C::pass == pass::forward ? 0 : C::dv)) * 2;
  static constexpr int notes_bytes = plan::by_keys ? 8 * C::tile : 0;
  // After the stages come the kept rows, two tiles of weights for the gradient of q, the notes and the barriers.
  static constexpr int weights_bytes = C::d_q ? groups * hopper::box_bytes : 0;
  static constexpr int kept_at = C::stages * stage_bytes, weights_at = kept_at + C::kept_stages * groups * group_bytes;
  static constexpr int notes_at = weights_at + 2 * weights_bytes, barriers_at = notes_at + C::stages * notes_bytes;
  // The first warp streams. Pages get a thread for each box, so that their table's entries are awaited together.
  static constexpr int streamers = C::page_size != 0 ? C::tile / C::box_lines : 1, keepers = 96;

  u32 shared = hopper::aligned_shared();
  hopper::ring<C::stages> streams[2] = {{shared + barriers_at}, {shared + barriers_at + 16 * C::stages}};
  hopper::ring<C::kept_stages> keeps{shared + barriers_at + 32 * C::stages};

  __device__ void start() const {
    streams[0].start(4 * groups);
    streams[1].start(4 * groups);
    keeps.start(4 * groups, keepers);
  }

  template <int Which>
  __device__ u32 kept(int group) const {
    return shared + kept_at + (keeps.stage * groups + group) * group_bytes + Which * 64 * C::d * 2;
  }
  template <int Which>
  __device__ u32 streamed() const {
    return shared + streams[Which].stage * stage_bytes + Which * C::tile * C::d * 2;
  }
  __device__ u32 notes() const { return shared + notes_at + streams[0].stage * notes_bytes; }

  __device__ void stream(const plan& share, const tensor_map (&maps)[2]) {
#pragma unroll 1
    for (int number = 0; number < share.tiles; ++number) {
      load_tile<0>(share, maps[0], share.tile_at(number));
      load_tile<1>(share, maps[1], share.tile_at(number));
    }
  }

  // Eight threads take a line. Its pieces of 16 bytes are permuted by its number, as a bulk copy would leave them.
  __device__ void keep(const plan& share) {
    if (share.tiles == 0) return;
    keeps.await_empty();
#pragma unroll 1
    for (int line = threadIdx.x % 128 / 8 - 4; line < C::block_rows; line += keepers / 8) {
      keep_line<0>(share, line);
      if constexpr (C::pass != pass::forward) keep_line<1>(share, line);
    }
    asm volatile("cp.async.wait_all;" ::: "memory");
    hopper::publish_stores();
    keeps.full().arrive();
    keeps.advance();
  }

 private:
  template <int Which>
  __device__ void load_tile(const plan& share, const tensor_map& map, const typename plan::tile& t) {
    constexpr int of_notes = Which == 0 ? notes_bytes : 0;
    const hopper::barrier full = streams[Which].full();
    const auto line_of = [](int turn) { return (turn + threadIdx.x % streamers) * C::box_lines; };
    const pack<int, 2> first = share.find(Which, t.first + line_of(0));
    streams[Which].await_empty();
    if (threadIdx.x % streamers == 0) full.arrive_expecting(C::tile * width<Which> * 2 + of_notes);
    if constexpr (of_notes != 0)
      hopper::load_bytes(notes(), notes_of(share.p, share.batch, t.heads[0]) + t.first, of_notes, full);
#pragma unroll
    for (int turn = 0; turn < C::tile / C::box_lines; turn += streamers) {
#pragma unroll
      for (int strip = 0; strip < width<Which> / 64; ++strip)
        hopper::load_box(streamed<Which>() + strip * strip_bytes + line_of(turn) * hopper::line_bytes, map, full,
                         64 * strip, first.at[1] + turn * C::box_lines, t.heads[Which], first.at[0]);
    }
    streams[Which].advance();
  }

  template <int Which>
  __device__ void keep_line(const plan& share, int line) const {
    const int piece = threadIdx.x % 8;
    const auto* from = reinterpret_cast<const pack<u32, 4>*>(share.kept_row(Which, line));
    const u32 to = kept<Which>(line / 64) + line % 64 * hopper::line_bytes + (piece ^ line % 8) * 16;
#pragma unroll
    for (int strip = 0; strip < width<Which> / 64; ++strip) {
      const bool valid = 64 * strip + 8 * piece < share.width(Which);
      copy_async(hopper::pointer_to<u8>(to + strip * hopper::box_bytes), from + 8 * strip + piece, valid);
    }
  }
};

}  // namespace dnn
