// Cooperative groups exist only on the device. The host needs their names for function signatures.
#pragma once
namespace cooperative_groups {
class thread_group {};
class thread_block : public thread_group {};
class grid_group : public thread_group {};
class coalesced_group : public thread_group {};
template <unsigned Size, class Parent = void> class thread_block_tile : public thread_group {};
}
