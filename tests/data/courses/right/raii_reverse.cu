// Reverses and then maps an array held in a small owning device-buffer class.
#include <iostream>
#include <numeric>
#include <vector>

template <typename T>
class DeviceArray {
public:
    explicit DeviceArray(const std::vector<T> &v) : size_(v.size())
    {
        cudaMalloc(&ptr_, size_ * sizeof(T));
        cudaMemcpy(ptr_, v.data(), size_ * sizeof(T), cudaMemcpyHostToDevice);
    }
    DeviceArray(const DeviceArray &) = delete;
    DeviceArray &operator=(const DeviceArray &) = delete;
    ~DeviceArray()
    {
        cudaFree(ptr_);
    }
    T *get()
    {
        return ptr_;
    }
    std::vector<T> download() const
    {
        std::vector<T> v(size_);
        cudaMemcpy(v.data(), ptr_, size_ * sizeof(T), cudaMemcpyDeviceToHost);
        return v;
    }

private:
    T *ptr_ = nullptr;
    size_t size_;
};

struct AddOffset {
    long offset;
    __device__ long operator()(long v) const
    {
        return v + offset;
    }
};

__global__ void reverse(long *a, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n / 2) {
        long tmp = a[i];
        a[i] = a[n - 1 - i];
        a[n - 1 - i] = tmp;
    }
}

template <typename F>
__global__ void mapValues(const long *in, long *out, int n, F f)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        out[i] = f(in[i]);
}

int main()
{
    const int n = 2049;
    std::vector<long> v(n);
    std::iota(v.begin(), v.end(), 0L);
    DeviceArray<long> d(v);
    reverse<<<(n / 2 + 255) / 256, 256>>>(d.get(), n);
    mapValues<<<(n + 255) / 256, 256>>>(d.get(), d.get(), n, AddOffset{10});
    v = d.download();
    std::cout << v.front() << " " << v[n / 2] << " " << v.back() << "\n";
    return 0;
}
