fn main() {
    hipshim::hipcxx()
}
