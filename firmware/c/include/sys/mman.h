/* Programs include this without using it. There is no virtual memory, so it declares nothing. */
